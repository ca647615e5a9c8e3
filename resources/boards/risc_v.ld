/* The board starts at the foot of its memory. QEMU loads .data in place, so start-up copies nothing. */
MEMORY {
    RAM : ORIGIN = $origin, LENGTH = ${megabytes}M
}
ENTRY(resetHandler)
SECTIONS {
    .text : { KEEP(*(.start)) *(.text*) } > RAM
    .rodata : { *(.rodata* .srodata*) } > RAM
    .data : ALIGN(4096) { *(.data* .sdata*) } > RAM
    .bss : ALIGN(4096) { bssStart = .; *(.bss* .sbss*) *(COMMON) . = ALIGN(8); bssEnd = .; } > RAM
    .stack (NOLOAD) : ALIGN(16) { . += 128K; stackTop = .; } > RAM
}
