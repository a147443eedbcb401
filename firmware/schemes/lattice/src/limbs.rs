//! A file's coefficients as limbs.

pub type Limb = [u8; 8];

/// Evaluates `body` with the limbs of a file's coefficient as a constant, so that it copies them whole.
macro_rules! with_size {
    ($bytes:expr, $size:ident => $body:expr) => {
        with_size!($bytes, $size => $body, 2, 4, 6)
    };
    ($bytes:expr, $size:ident => $body:expr, $($limbs:literal),*) => {
        match $bytes / size_of::<Limb>() {
            $($limbs => {
                const $size: usize = $limbs;
                $body
            })*
            _ => {
                const $size: usize = crate::parameters::MODULUS_LIMBS;
                $body
            }
        }
    };
}
pub(crate) use with_size;
