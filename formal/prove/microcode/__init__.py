"""Proves that the kernels for wide, lattice and long arithmetic compute their formulas, by symbolic execution.

`library` reads the compiled code, and `core` runs it on `words`. A claim writes the kernel's method over whole
`numbers`, shows by `facts` that the method gives the formula, and has the core check that the code leaves those words.
"""
