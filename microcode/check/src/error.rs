use crate::{Fault, Kernel};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("bad pack: {0}")]
    Malformed(&'static str),
    #[error("the pack has format version {0}, which this release cannot read")]
    Version(u8),
    #[error("the pack has no kernel {}", .0.name())]
    Missing(Kernel),
    #[error("kernel {} {fault} at instruction {address}", .kernel.name())]
    Kernel { kernel: Kernel, address: usize, fault: Fault },
}
