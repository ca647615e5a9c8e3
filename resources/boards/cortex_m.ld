/* One large memory of the board holds all but the vectors, unless time is estimated: flash is then what lies below
 * 0x20000000. QEMU loads .data in place, so start-up copies nothing. */
MEMORY {
    BOOT : ORIGIN = 0, LENGTH = 1K
//@if timed
    FLASH : ORIGIN = 1K, LENGTH = 4095K
//@end
    RAM : ORIGIN = $origin, LENGTH = ${megabytes}M
}
ENTRY(resetHandler)
SECTIONS {
    .vectors : { KEEP(*(.vectors)) } > BOOT
    .text : { *(.text*) } > $code
    .rodata : { *(.rodata*) } > $code
    .ARM.exidx : { *(.ARM.exidx*) } > $code
    /* Away from the code, since QEMU slows down where a page is both written and executed. */
    .data : ALIGN(4096) { *(.data*) } > RAM
    .bss : ALIGN(4096) { bssStart = .; *(.bss*) *(COMMON) . = ALIGN(8); bssEnd = .; } > RAM
    .stack (NOLOAD) : { . += 128K; stackTop = .; } > RAM
}
