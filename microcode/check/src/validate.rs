//! The static checks of a pack.

use alloc::vec::Vec;
use core::ops::Deref;

use scotopic_isa::{Call, DATA_WORDS, Instruction, MODULUS_ROWS, Operand, PROGRAM_INSTRUCTIONS, Profile, Width};

use crate::library::MAX_INSTRUCTIONS;
use crate::walk::{Frame, walk};
use crate::{Error, Kernel, Microcode, Pack, words};

/// Data words that a pack must leave to the firmware.
const FREE_WORDS: usize = DATA_WORDS - FIRST_ARGUMENT;
/// Data words from this address on belong to the caller.
pub const FIRST_ARGUMENT: usize = 192;

/// A pack that has passed every check, with the cost of each kernel.
#[derive(Clone, Debug)]
pub struct CheckedPack {
    pack: Pack,
    kernels: Vec<(u16, Profile)>,
    identity: Vec<u64>,
    element_bytes: usize,
}

impl Pack {
    pub(crate) fn check_sizes(&self) -> Result<(), Error> {
        if self.program.len() > MAX_INSTRUCTIONS {
            return Err(Error::Malformed("its program is too long"));
        }
        let limbs = self.width.limbs();
        let sizes = [
            (&self.modulus, MODULUS_ROWS),
            (&self.g1, 2),
            (&self.g2, 4),
            (&self.constants, self.constants.len() / limbs),
        ];
        if sizes
            .into_iter()
            .chain(self.known_answer.iter().map(|word| (word, 1)))
            .any(|(all, words)| all.len() != words * limbs)
        {
            return Err(Error::Malformed("its words are not of its width"));
        }
        let ascending = [Pack::ONE + 1, self.constants.len() / limbs, self.reserved_words];
        if !ascending.is_sorted() || self.reserved_words > FIRST_ARGUMENT {
            return Err(Error::Malformed("its data words are too many or out of order"));
        }
        if self.lines > (FREE_WORDS - 2 * words::FP12) / words::LINE {
            return Err(Error::Malformed("its Miller loop has too many lines"));
        }
        Ok(())
    }
}

impl CheckedPack {
    pub fn new(pack: Pack) -> Result<CheckedPack, Error> {
        pack.check_sizes()?;
        let limbs = pack.width.limbs();
        let program: Vec<_> = pack.program.iter().map(|&bits| Instruction::decode(bits)).collect();
        let frame = Frame { width: pack.width, given: pack.constants.len() / limbs, reserved: pack.reserved_words };
        let check = |&kernel: &Kernel| {
            if !pack.purpose.has(kernel) {
                // A call of it ends the job, as it leads out of any program.
                return Ok((PROGRAM_INSTRUCTIONS as u16 - 1, Profile::default()));
            }
            let routine = pack.routines.iter().find(|routine| routine.name == kernel.name());
            let entry = routine.ok_or(Error::Missing(kernel))?.entry;
            let profile = walk(frame, &program, &kernel.arguments(pack.lines), entry);
            Ok((entry, profile.map_err(|(address, fault)| Error::Kernel { kernel, address, fault })?))
        };
        let kernels = Kernel::ALL.iter().map(check).collect::<Result<_, _>>()?;
        let mut identity = alloc::vec![0; words::FP12 * limbs];
        identity[..limbs].copy_from_slice(&pack.constants[Pack::ONE * limbs..][..limbs]);
        let used = pack.modulus[..limbs].iter().rposition(|&limb| limb != 0).unwrap_or(0) + 1;
        let element_bytes = Width::holding(64 * used).unwrap_or(pack.width).bytes();
        Ok(CheckedPack { pack, kernels, identity, element_bytes })
    }

    /// Of a field element in a file. A word may have more.
    #[inline]
    pub fn element_bytes(&self) -> usize {
        self.element_bytes
    }

    /// One in Fp12, whose first word is one in Fp.
    #[inline]
    pub fn identity(&self) -> &[u64] {
        &self.identity
    }

    /// A call of a kernel on arguments at these addresses.
    #[inline]
    pub fn call(&self, kernel: Kernel, arguments: [usize; 3]) -> Call {
        Call { target: self.kernels[kernel as usize].0, bases: arguments.map(Operand::at), count: 1 }
    }

    /// One run of a kernel on an idle core.
    #[inline]
    pub fn profile(&self, kernel: Kernel) -> &Profile {
        &self.kernels[kernel as usize].1
    }
}

impl Microcode for CheckedPack {
    type Kernel = Kernel;

    #[inline]
    fn width(&self) -> Width {
        self.width
    }

    fn modulus(&self) -> &[u64] {
        &self.modulus
    }

    fn constants(&self) -> &[u64] {
        &self.constants
    }

    #[inline]
    fn program(&self) -> &[u64] {
        &self.program
    }

    /// Packs for pairings are the ones that arrive at run time.
    fn is_trusted(&self) -> bool {
        self.purpose != crate::Purpose::Pairing
    }

    #[inline]
    fn call(&self, kernel: Kernel, arguments: [usize; 3]) -> Call {
        CheckedPack::call(self, kernel, arguments)
    }

    #[inline]
    fn cycles(&self, kernel: Kernel) -> u64 {
        self.profile(kernel).cycles()
    }
}

impl Deref for CheckedPack {
    type Target = Pack;

    fn deref(&self) -> &Pack {
        &self.pack
    }
}
