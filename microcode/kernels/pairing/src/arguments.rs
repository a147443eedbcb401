//! How kernels name their arguments.

use scotopic_check::Kernel;
use scotopic_isa::Operand;

pub const X: Operand = Operand::X;
pub const Y: Operand = Operand::Y;
pub const Z: Operand = Operand::Z;
/// A base that the callee ignores.
pub const UNUSED: Operand = Operand::at(0);
/// The strides of a routine that repeats on the same arguments.
pub const IN_PLACE: [isize; 3] = [0; 3];

/// The strides that a kernel's callers rely on.
pub fn strides(kernel: Kernel) -> [isize; 3] {
    kernel.arguments(0).map(|argument| argument.stride)
}
