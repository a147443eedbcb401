// QEMU starts the shim at EL2, with the MMU off and memory zeroed.

.section .text.start, "ax"
.global start
start:
    ldr     x0, =stack_top
    mov     sp, x0
    mov     x0, #0x33ff             // CPTR_EL2's fixed ones: no trap on SIMD instructions
    msr     cptr_el2, x0
    ldr     x0, =vectors
    msr     vbar_el2, x0
    ldr     x0, =firmware_entry
    msr     elr_el2, x0
    bl      {prepare}
    eret

// Moves every register but the stack pointer, since compiled code may use any of them. The slot
// after x30 stands for the zero register.
.macro registers access
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30
    \access x\n, [sp, #8 * \n]
    .endr
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    \access q\n, [sp, #256 + 16 * \n]
    .endr
.endm

// The shim takes no interrupts, so every entry can lead to the same place.
.balign 2048
vectors:
.rept 16
    b       trapped
    .balign 128
.endr

trapped:
    sub     sp, sp, #768
    registers str
    str     xzr, [sp, #8 * 31]
    mov     x0, sp
    bl      {trap}
    registers ldr
    add     sp, sp, #768
    eret
