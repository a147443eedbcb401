@ Copying and filling, 128 bytes at a time, under all the names that the compilers use. Their time depends only on the
@ length and the alignment. Single words may be unaligned, and multiple ones may not.

.macro entries names:vararg
.irp name, \names
.global \name
.type \name, %function
\name:
.endr
.endm

.section .text.memcpy, "ax"
.arm
entries memcpy, __aeabi_memcpy, __aeabi_memcpy4, __aeabi_memcpy8
    mov     r12, r0
    orr     r3, r0, r1
    cmp     r2, #128
    blo     2f
    tst     r3, #3
    bne     2f
    push    {r4-r10}
1:  .rept 4
    ldm     r1!, {r3-r10}
    stm     r12!, {r3-r10}
    .endr
    sub     r2, r2, #128
    cmp     r2, #128
    bhs     1b
    pop     {r4-r10}
2:  subs    r2, r2, #16
    blo     4f
3:  .rept 4
    ldr     r3, [r1], #4
    str     r3, [r12], #4
    .endr
    subs    r2, r2, #16
    bhs     3b
4:  lsls    r2, r2, #29             @ The carry is now the length's bit for 8, and the sign that for 4.
    .rept 2
    ldrcs   r3, [r1], #4
    strcs   r3, [r12], #4
    .endr
    ldrmi   r3, [r1], #4
    strmi   r3, [r12], #4
    lsls    r2, r2, #2
    ldrhcs  r3, [r1], #2
    strhcs  r3, [r12], #2
    ldrbmi  r3, [r1]
    strbmi  r3, [r12]
    bx      lr

.section .text.memset, "ax"
entries memset
    mov     r3, r1                  @ Arm's own routines take the length before the byte.
    mov     r1, r2
    mov     r2, r3
    b       5f
entries __aeabi_memclr, __aeabi_memclr4, __aeabi_memclr8
    mov     r2, #0
5:
entries __aeabi_memset, __aeabi_memset4, __aeabi_memset8
    mov     r12, r0
    and     r2, r2, #0xff
    orr     r2, r2, r2, lsl #8
    orr     r2, r2, r2, lsl #16
    cmp     r1, #128
    blo     2f
    tst     r0, #3
    bne     2f
    push    {r4-r9}
    .irp n, 3,4,5,6,7,8,9
    mov     r\n, r2
    .endr
1:  .rept 4
    stm     r12!, {r2-r9}
    .endr
    sub     r1, r1, #128
    cmp     r1, #128
    bhs     1b
    pop     {r4-r9}
2:  subs    r1, r1, #16
    blo     4f
3:  .rept 4
    str     r2, [r12], #4
    .endr
    subs    r1, r1, #16
    bhs     3b
4:  lsls    r1, r1, #29
    strcs   r2, [r12], #4
    strcs   r2, [r12], #4
    strmi   r2, [r12], #4
    lsls    r1, r1, #2
    strhcs  r2, [r12], #2
    strbmi  r2, [r12]
    bx      lr
