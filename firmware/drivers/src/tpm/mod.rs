//! A TPM 2.0 as the device's key and count. Commands are those of the TCG's TPM Library, part 3.
//!
//! The key comes from the owner's primary seed, so clearing the TPM loses it. The owner must have no password.

mod fifo;

use alloc::format;
use alloc::vec::Vec;

use embedded_hal::delay::DelayNs;
pub use fifo::Bus;
use fifo::{Fifo, HEADER_BYTES};
use scotopic_store::{DeviceFault, DeviceKey, Key};
use zeroize::Zeroizing;

const NV_DEFINE_SPACE: u32 = 0x12a;
const CREATE_PRIMARY: u32 = 0x131;
const NV_INCREMENT: u32 = 0x134;
const STARTUP: u32 = 0x144;
const NV_READ: u32 = 0x14e;
const HMAC: u32 = 0x155;
const FLUSH_CONTEXT: u32 = 0x165;

// Response codes
const ALREADY_STARTED: u32 = 0x100;
const NV_UNINITIALIZED: u32 = 0x14a;
const NO_SUCH_SECOND_HANDLE: u32 = 0x28b;
/// It yielded, it is testing itself, its memory needs a rest, or it asks for that.
const TRY_AGAIN: [u32; 4] = [0x908, 0x90a, 0x920, 0x922];

const OWNER: [u8; 4] = 0x4000_0001_u32.to_be_bytes();
/// Among the indices that are the owner's to choose.
const COUNTER: [u8; 4] = 0x0113_c071_u32.to_be_bytes();
/// The size of one session, and that session: an empty password.
const NO_PASSWORD: [u8; 13] = [0, 0, 0, 9, 0x40, 0, 0, 9, 0, 0, 0, 0, 0];
const EMPTY: [u8; 2] = [0, 0];
const KEYED_HASH: [u8; 2] = [0, 0x08];
const HMAC_SCHEME: [u8; 2] = [0, 0x05];
const SHA_256: [u8; 2] = [0, 0x0b];
/// fixedTPM, fixedParent, sensitiveDataOrigin, userWithAuth, noDA and sign.
const KEY_ATTRIBUTES: [u8; 4] = 0x0004_0472_u32.to_be_bytes();
/// A counter, with OWNERWRITE, OWNERREAD and NO_DA.
const COUNTER_ATTRIBUTES: [u8; 4] = 0x0202_0012_u32.to_be_bytes();
const LABEL: &[u8] = b"Scotopic card";

pub struct Tpm<B, D>(Fifo<B, D>);

enum Fault {
    Silent,
    Refused(u32),
}

impl From<Fault> for DeviceFault {
    fn from(fault: Fault) -> DeviceFault {
        DeviceFault(match fault {
            Fault::Silent => "the TPM does not answer".into(),
            Fault::Refused(code) => format!("the TPM answered with the code {code:#x}"),
        })
    }
}

/// Behind their length.
fn sized(parts: &[&[u8]]) -> Vec<u8> {
    let bytes = parts.concat();
    [&(bytes.len() as u16).to_be_bytes()[..], &bytes].concat()
}

impl<B: Bus, D: DelayNs> Tpm<B, D> {
    /// It touches nothing yet.
    pub fn new(bus: B, delay: D) -> Self {
        Tpm(Fifo(bus, delay))
    }

    /// Gives the last `N` bytes among the first `end` after the response's header. With any `handles`, the first is
    /// authorised by an empty password.
    fn run<const N: usize>(
        &mut self,
        code: u32,
        handles: &[[u8; 4]],
        parameters: &[&[u8]],
        end: usize,
    ) -> Result<Zeroizing<[u8; N]>, Fault> {
        let (tag, session) = if handles.is_empty() { (0x8001_u16, &[][..]) } else { (0x8002, &NO_PASSWORD[..]) };
        let body = [handles.as_flattened(), session, &parameters.concat()].concat();
        let length = (HEADER_BYTES + body.len()) as u32;
        let command = [&tag.to_be_bytes()[..], &length.to_be_bytes(), &code.to_be_bytes(), &body].concat();
        for _ in 0..100 {
            let response = self.0.execute(&command).ok_or(Fault::Silent)?;
            let (header, rest) = response.split_at(HEADER_BYTES);
            match header.last_chunk().map_or(0, |&code| u32::from_be_bytes(code)) {
                0 => return rest.get(..end).and_then(|start| Some((*start.last_chunk()?).into())).ok_or(Fault::Silent),
                code if TRY_AGAIN.contains(&code) => self.0.1.delay_ms(50),
                code => return Err(Fault::Refused(code)),
            }
        }
        Err(Fault::Silent)
    }

    fn start(&mut self) -> Result<(), Fault> {
        match self.run::<0>(STARTUP, &[], &[&EMPTY], 0) {
            Err(Fault::Refused(ALREADY_STARTED)) => Ok(()),
            outcome => outcome.map(drop),
        }
    }
}

impl<B: Bus, D: DelayNs> DeviceKey for Tpm<B, D> {
    fn secret(&mut self) -> Result<Key, DeviceFault> {
        self.start()?;
        let (sensitive, label) = (sized(&[&EMPTY, &EMPTY]), sized(&[LABEL]));
        let template = sized(&[&KEYED_HASH, &SHA_256, &KEY_ATTRIBUTES, &EMPTY, &HMAC_SCHEME, &SHA_256, &label]);
        let handle = *self.run::<4>(CREATE_PRIMARY, &[OWNER], &[&sensitive, &template, &EMPTY, &[0; 4]], 4)?;
        // The digest follows two sizes.
        let secret = self.run(HMAC, &[handle], &[&label, &SHA_256], 6 + 32);
        self.run::<0>(FLUSH_CONTEXT, &[], &[&handle], 0)?;
        Ok(secret?)
    }

    fn count(&mut self) -> Result<Option<u64>, DeviceFault> {
        self.start()?;
        match self.run(NV_READ, &[OWNER, COUNTER], &[&[0, 8], &[0, 0]], 6 + 8) {
            Err(Fault::Refused(NO_SUCH_SECOND_HANDLE | NV_UNINITIALIZED)) => Ok(Some(0)),
            outcome => Ok(Some(u64::from_be_bytes(*outcome?))),
        }
    }

    fn increment(&mut self) -> Result<(), DeviceFault> {
        let increment = |tpm: &mut Self| tpm.run::<0>(NV_INCREMENT, &[OWNER, COUNTER], &[], 0).map(drop);
        match increment(self) {
            Err(Fault::Refused(NO_SUCH_SECOND_HANDLE)) => {
                let public = sized(&[&COUNTER, &SHA_256, &COUNTER_ATTRIBUTES, &EMPTY, &[0, 8]]);
                self.run::<0>(NV_DEFINE_SPACE, &[OWNER], &[&EMPTY, &public], 0)?;
                Ok(increment(self)?)
            }
            outcome => Ok(outcome?),
        }
    }
}
