/* The regions come from boards.toml. Each chip's start-up needs the symbols. */
ENTRY(start)

SECTIONS
{
    .text : { KEEP(*(.start)) *(.init .init.* .text .text.*) } >code
    .rodata : { *(.rodata .rodata.* .got) } >constants
    .stack (NOLOAD) : { boot_stack_begin = .; KEEP(*(.stack.boot_stack)) boot_stack_end = .; } >stack
    .data : { *(.data .data.*) } >statics
    .bss (NOLOAD) : ALIGN(16) { bss_begin = .; *(.bss .bss.* COMMON) . = ALIGN(16); bss_end = .; } >statics
    /DISCARD/ : { *(.eh_frame .eh_frame_hdr .note.* .ARM.exidx* .ARM.extab*) }
}
