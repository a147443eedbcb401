; The product of two complex numbers modulo p. Each argument is a real part and then an imaginary one.
; Two products share each reduction.
    mac x[0] * y[0]
    mac -1 * x[1] * y[1], reduce z[0]
    mac x[0] * y[1]
    mac x[1] * y[0], reduce z[1]
    ret 2, 2, 2     ; a repeated call moves on to the next numbers
