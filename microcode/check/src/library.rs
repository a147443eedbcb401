//! Microcode that is not a curve's. A build script checks it and links it into the firmware, so it has no file.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use scotopic_isa::{Call, Instruction, MODULUS_ROWS, Operand, PROGRAM_INSTRUCTIONS, Width};

use crate::Argument;
use crate::walk::{Frame, walk};

/// The rest of the program memory is for the firmware's lists.
pub(crate) const MAX_INSTRUCTIONS: usize = PROGRAM_INSTRUCTIONS - 512;

/// Kernels that have passed the static checks. Words are their limbs.
#[derive(Debug)]
pub struct Library {
    pub width: Width,
    /// The rows of the modulus memory.
    pub modulus: &'static [u64],
    /// The first data words.
    pub constants: &'static [u64],
    /// Callers keep their arguments from this address on.
    pub reserved_words: usize,
    pub program: &'static [u64],
    /// The entry of each kernel, and its cycles on an idle core.
    pub kernels: &'static [(u16, u32)],
    /// Those kernels' names, for the profiler.
    pub names: &'static [&'static str],
}

/// What a library's caller needs to start a kernel, of which it has checked the arguments' sizes.
pub trait Microcode {
    type Kernel: Copy;

    fn width(&self) -> Width;

    /// The rows of the modulus memory.
    fn modulus(&self) -> &[u64];

    /// The first data words.
    fn constants(&self) -> &[u64];

    /// Callers' lists follow it.
    fn program(&self) -> &[u64];

    /// Code that nobody has vouched for starts on empty memories.
    fn is_trusted(&self) -> bool {
        true
    }

    /// A call of a kernel on arguments at these addresses.
    fn call(&self, kernel: Self::Kernel, arguments: [usize; 3]) -> Call;

    /// For one run on an idle core.
    fn cycles(&self, kernel: Self::Kernel) -> u64;

    /// The first row of program memory that is free.
    #[inline]
    fn first_free_row(&self) -> usize {
        self.program().len().div_ceil(2)
    }
}

impl Microcode for Library {
    /// Its place in [`Draft::kernels`].
    type Kernel = usize;

    #[inline]
    fn width(&self) -> Width {
        self.width
    }

    fn modulus(&self) -> &[u64] {
        self.modulus
    }

    fn constants(&self) -> &[u64] {
        self.constants
    }

    #[inline]
    fn program(&self) -> &[u64] {
        self.program
    }

    #[inline]
    fn call(&self, kernel: usize, arguments: [usize; 3]) -> Call {
        Call { target: self.kernels[kernel].0, bases: arguments.map(Operand::at), count: 1 }
    }

    #[inline]
    fn cycles(&self, kernel: usize) -> u64 {
        self.kernels[kernel].1.into()
    }
}

/// A [`Library`] before its checks.
pub struct Draft {
    pub width: Width,
    pub modulus: Vec<u64>,
    pub constants: Vec<u64>,
    /// Words after the constants that the caller loads, and that kernels only read.
    pub parameter_words: usize,
    pub reserved_words: usize,
    pub program: Vec<Instruction>,
    /// Each one's name, entry and arguments at x, y and z.
    pub kernels: Vec<(String, u16, [Argument; 3])>,
}

impl Draft {
    /// Checks every kernel as a pack's are checked, and gives the library as a Rust expression.
    pub fn to_rust(&self) -> Result<String, String> {
        if self.program.len() > MAX_INSTRUCTIONS {
            return Err(format!("the program has {} instructions", self.program.len()));
        } else if self.modulus.len() != MODULUS_ROWS * self.width.limbs() {
            return Err("the modulus is not of the library's width".into());
        }
        let program: Vec<u64> = self.program.iter().map(|instruction| instruction.encode()).collect();
        let decoded: Vec<_> = program.iter().map(|&bits| Instruction::decode(bits)).collect();
        let Draft { width, modulus, constants, reserved_words, .. } = self;
        let given = constants.len() / width.limbs() + self.parameter_words;
        let frame = Frame { width: *width, given, reserved: *reserved_words };
        let check = |(name, entry, arguments): &(String, u16, [Argument; 3])| {
            let profile = walk(frame, &decoded, arguments, *entry);
            let profile = profile.map_err(|(address, fault)| format!("{name} {fault} at instruction {address}"))?;
            Ok((*entry, profile.cycles()))
        };
        let kernels: Vec<_> = self.kernels.iter().map(check).collect::<Result<_, String>>()?;
        let names: Vec<_> = self.kernels.iter().map(|(name, ..)| name).collect();
        Ok(format!(
            "scotopic_check::Library {{ width: scotopic_isa::Width::{width:?}, modulus: &{modulus:?}, \
             constants: &{constants:?}, reserved_words: {reserved_words}, program: &{program:?}, \
             kernels: &{kernels:?}, names: &{names:?} }}"
        ))
    }
}
