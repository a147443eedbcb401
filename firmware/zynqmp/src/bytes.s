// memcpy, memmove, memset and memcmp with wide unaligned accesses. They replace the compiler's versions, which
// assume strict alignment and move at most eight bytes at a time. Except in memmove, a length that is no multiple of
// the step is covered by a last step that overlaps the one before.

.section .text.memcpy, "ax"
.global memcpy
.type memcpy, %function
memcpy:                             // x0: destination, x1: source, x2: length
    add     x4, x1, x2
    add     x5, x0, x2
    cmp     x2, #32
    b.lo    3f
    cmp     x2, #64
    b.hi    1f
    ldp     q0, q1, [x1]            // 32 to 64 bytes
    ldp     q2, q3, [x4, #-32]
    stp     q0, q1, [x0]
    stp     q2, q3, [x5, #-32]
    ret
1:  mov     x3, x0
    sub     x6, x4, #64
    subs    x2, x2, #512
    b.ls    2f
8:  .rept 8                         // while more than 512 bytes are left
    ld1     {{v0.16b-v3.16b}}, [x1], #64
    st1     {{v0.16b-v3.16b}}, [x3], #64
    .endr
    subs    x2, x2, #512
    b.hi    8b
    cmp     x1, x6
    b.hs    9f
2:  ld1     {{v0.16b-v3.16b}}, [x1], #64
    st1     {{v0.16b-v3.16b}}, [x3], #64
    cmp     x1, x6
    b.lo    2b
9:  ldp     q0, q1, [x6]
    ldp     q2, q3, [x6, #32]
    stp     q0, q1, [x5, #-64]
    stp     q2, q3, [x5, #-32]
    ret
3:  tbz     x2, #4, 4f
    ldr     q0, [x1]                // 16 to 31
    ldur    q1, [x4, #-16]
    str     q0, [x0]
    stur    q1, [x5, #-16]
    ret
4:  tbz     x2, #3, 5f
    ldr     x6, [x1]                // 8 to 15
    ldur    x7, [x4, #-8]
    str     x6, [x0]
    stur    x7, [x5, #-8]
    ret
5:  tbz     x2, #2, 6f
    ldr     w6, [x1]                // 4 to 7
    ldur    w7, [x4, #-4]
    str     w6, [x0]
    stur    w7, [x5, #-4]
    ret
6:  cbz     x2, 7f
    sub     x2, x2, #1              // 0 to 3
    ldrb    w6, [x1, x2]
    strb    w6, [x0, x2]
    b       6b
7:  ret
.size memcpy, . - memcpy

.section .text.memmove, "ax"
.global memmove
.type memmove, %function
memmove:                            // x0: destination, x1: source, x2: length
    cmp     x0, x1
    b.hi    4f
    mov     x3, x0                  // downwards, from the start
    b       2f
1:  ldp     q0, q1, [x1], #32
    stp     q0, q1, [x3], #32
2:  subs    x2, x2, #32
    b.hs    1b
    adds    x2, x2, #32
    b.eq    8f
3:  ldrb    w6, [x1], #1
    strb    w6, [x3], #1
    subs    x2, x2, #1
    b.ne    3b
    ret
4:  add     x3, x0, x2              // upwards, from the end
    add     x1, x1, x2
    b       6f
5:  ldp     q0, q1, [x1, #-32]!
    stp     q0, q1, [x3, #-32]!
6:  subs    x2, x2, #32
    b.hs    5b
    adds    x2, x2, #32
    b.eq    8f
7:  ldrb    w6, [x1, #-1]!
    strb    w6, [x3, #-1]!
    subs    x2, x2, #1
    b.ne    7b
8:  ret
.size memmove, . - memmove

.section .text.memset, "ax"
.global memset
.type memset, %function
memset:                             // x0: destination, w1: byte, x2: length
    dup     v0.16b, w1
    add     x5, x0, x2
    mov     x3, x0
    cmp     x2, #64
    b.lo    2f
    sub     x6, x5, #64
    mov     v1.16b, v0.16b
    mov     v2.16b, v0.16b
    mov     v3.16b, v0.16b
    subs    x2, x2, #1024
    b.ls    1f
6:  .rept 16                        // while more than 1,024 bytes are left
    st1     {{v0.16b-v3.16b}}, [x3], #64
    .endr
    subs    x2, x2, #1024
    b.hi    6b
    cmp     x3, x6
    b.hs    7f
1:  st1     {{v0.16b-v3.16b}}, [x3], #64
    cmp     x3, x6
    b.lo    1b
7:  st1     {{v0.16b-v3.16b}}, [x6]
    ret
2:  cmp     x2, #16
    b.lo    4f
    sub     x6, x5, #16             // 16 to 63 bytes
3:  str     q0, [x3], #16
    cmp     x3, x6
    b.lo    3b
    str     q0, [x6]
    ret
4:  cbz     x2, 5f
    sub     x2, x2, #1              // 0 to 15
    strb    w1, [x0, x2]
    b       4b
5:  ret
.size memset, . - memset

// Like any memcmp, this stops at the first difference: it is not for secrets.
.section .text.memcmp, "ax"
.global memcmp, bcmp
.type memcmp, %function
.type bcmp, %function
memcmp:                             // x0, x1: the two strings, x2: length
bcmp:
    subs    x2, x2, #8
    b.lo    3f
1:  ldr     x3, [x0], #8
    ldr     x4, [x1], #8
    subs    x2, x2, #8
    ccmp    x3, x4, #0, hi          // goes on while more than 8 bytes are left and these are equal
    b.eq    1b
    cmp     x3, x4
    b.ne    2f
    ldr     x3, [x0, x2]            // the last 8 bytes
    ldr     x4, [x1, x2]
2:  rev     x3, x3
    rev     x4, x4
    cmp     x3, x4
    cset    w0, ne
    cneg    w0, w0, lo
    ret
3:  tbz     x2, #2, 6f
    add     x2, x2, #4              // 4 to 7 bytes: the first four, then the last four
    ldr     w3, [x0]
    ldr     w4, [x1]
    ldr     w5, [x0, x2]
    ldr     w6, [x1, x2]
    orr     x3, x3, x5, lsl #32
    orr     x4, x4, x6, lsl #32
    b       2b
6:  mov     w3, #0                  // 0 to 3
    adds    x2, x2, #8
    b.eq    5f
4:  ldrb    w3, [x0], #1
    ldrb    w4, [x1], #1
    subs    w3, w3, w4
    b.ne    5f
    subs    x2, x2, #1
    b.ne    4b
5:  mov     w0, w3
    ret
.size memcmp, . - memcmp
.size bcmp, . - bcmp
