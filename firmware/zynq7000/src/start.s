@ From the first-stage loader, which leaves the MMU and the caches off, or from the emulator's shim.

.section .stack.boot_stack, "aw", %nobits
.space {stack_bytes}

.section .start, "ax"
.arm
.global start
.type start, %function
start:
    cpsid   aif, #0x1f              @ System mode, with everything masked.
    ldr     sp, =boot_stack_end
    mov     r8, r0
    mov     r9, r1

    mov     r0, #0
    mcr     p15, 0, r0, c8, c7, 0   @ Reset leaves the TLB, both caches and the branch predictor unknown.
    mcr     p15, 0, r0, c7, c5, 0
    mcr     p15, 0, r0, c7, c5, 6
    mcr     p15, 0, r0, c2, c0, 2   @ TTBCR: one table covers everything.
    mov     r1, #0
1:  .irp way, 0,1,2,3               @ The data cache has four ways of 256 lines.
    orr     r2, r1, #\way << 30
    mcr     p15, 0, r2, c7, c6, 2
    .endr
    add     r1, r1, #32
    cmp     r1, #256 * 32
    bne     1b

    ldr     r1, =bss_begin
    ldr     r2, =bss_end
2:  cmp     r1, r2
    strlo   r0, [r1], #4
    blo     2b

    ldr     r1, ={snoop_control}
    mvn     r2, #0
    str     r2, [r1, #0xc]          @ Its copies of the tags are invalidated, and it is turned on.
    ldr     r2, [r1]
    orr     r2, r2, #1
    str     r2, [r1]
    mrc     p15, 0, r2, c1, c0, 1   @ ACTLR: coherent, and prefetching into the data cache.
    orr     r2, r2, #1 << 6 | 1 << 2
    mcr     p15, 0, r2, c1, c0, 1

    ldr     r0, ={table}
    adr     r1, vectors
    ldr     r2, ={signature}
    cmp     r8, r2
    bne     3f
    ldr     r2, ={shim_is_present}
    mov     r3, #1
    strb    r3, [r2]
    blx     r9

3:  orr     r0, r0, #0x48           @ TTBR0, whose walks are cached.
    mcr     p15, 0, r0, c2, c0, 0
    mcr     p15, 0, r1, c12, c0, 0  @ VBAR
    mov     r0, #1                  @ DACR: the table's permissions hold.
    mcr     p15, 0, r0, c3, c0, 0
    dsb
    isb
    ldr     r0, =0x00c5187d         @ SCTLR: the fixed ones, the MMU, both caches and branch prediction.
    mcr     p15, 0, r0, c1, c0, 0
    isb
    cpsie   a                       @ A masked bus error would end every WFI at once.
    b       {main}
.size start, . - start
.ltorg

@ No exception returns, so none saves a register. The stack starts afresh, since its overflow may be the cause.
.balign 32
vectors:
.rept 8
    b       4f
.endr
4:  mov     r0, lr
    ldr     sp, =boot_stack_end
    b       {exception}
.ltorg
