/* The shim lives below the firmware's image, where the firmware maps nothing. */
ENTRY(start)

firmware_entry = 2M;

SECTIONS
{
    . = 1M;
    .text : { *(.text.start) *(.text*) }
    .rodata : { *(.rodata*) }
    .data : { *(.data*) }
    .bss : { *(.bss*) }
    /DISCARD/ : { *(.ARM.exidx*) }
    stack_top = firmware_entry;
}
