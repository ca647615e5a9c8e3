/* One large memory of the board holds all but the vectors. QEMU loads .data in place, so start-up copies nothing. */
MEMORY {
    BOOT : ORIGIN = 0, LENGTH = 1K
    RAM : ORIGIN = $origin, LENGTH = ${megabytes}M
}
ENTRY(resetHandler)
SECTIONS {
    .vectors : { KEEP(*(.vectors)) } > BOOT
    .text : { *(.text*) } > RAM
    .rodata : { *(.rodata*) } > RAM
    .ARM.exidx : { *(.ARM.exidx*) } > RAM
    /* Away from the code, since QEMU slows down where a page is both written and executed. */
    .data : ALIGN(4096) { *(.data*) } > RAM
    .bss : ALIGN(4096) { bssStart = .; *(.bss*) *(COMMON) . = ALIGN(8); bssEnd = .; } > RAM
    .stack (NOLOAD) : { . += 128K; stackTop = .; } > RAM
}
