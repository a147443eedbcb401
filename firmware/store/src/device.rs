//! The key that a device has and its card lacks.

use alloc::boxed::Box;
use alloc::string::String;

use scotopic_protocol::identity::KeySource;

use crate::Key;

/// Why a device gives no key, or no count.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct DeviceFault(pub String);

pub trait DeviceKey {
    /// The same at every boot.
    fn secret(&mut self) -> Result<Key, DeviceFault>;

    /// A count that starts at zero and never goes back, if the device can keep one.
    fn count(&mut self) -> Result<Option<u64>, DeviceFault> {
        Ok(None)
    }

    /// Adds at least one to it.
    fn increment(&mut self) -> Result<(), DeviceFault> {
        Ok(())
    }
}

/// The 256 user eFUSEs of a Zynq UltraScale+, or the key that a Zynq-7000's eFUSEs decrypt from its boot image. Nothing here programs them.
#[derive(Clone)]
pub struct Efuses(pub Key);

impl DeviceKey for Efuses {
    fn secret(&mut self) -> Result<Key, DeviceFault> {
        // Six standard deviations, which a serial number or a blank chip is far beyond.
        let is_random = (80..=176).contains(&self.0.iter().map(|byte| byte.count_ones()).sum::<u32>());
        is_random.then(|| self.0.clone()).ok_or_else(|| DeviceFault("the user eFUSEs hold no random key".into()))
    }
}

/// For an operator who wants no device's key. The passphrase alone then guards the store.
struct Declined;

impl DeviceKey for Declined {
    fn secret(&mut self) -> Result<Key, DeviceFault> {
        Ok(Key::default())
    }
}

/// The keys that a machine has.
pub struct Devices {
    /// Or why there are none.
    efuses: Result<Efuses, &'static str>,
    tpm: Option<Box<dyn DeviceKey>>,
    declined: Declined,
    /// For a card that names none. A board has no default, since its operator must choose.
    pub default: Option<KeySource>,
}

impl Devices {
    pub fn of_board(efuses: Result<Efuses, &'static str>, tpm: Option<Box<dyn DeviceKey>>) -> Devices {
        Devices { efuses, tpm, declined: Declined, default: None }
    }

    pub fn emulated(efuses: Efuses) -> Devices {
        Devices { default: Some(KeySource::Efuses), ..Devices::of_board(Ok(efuses), None) }
    }

    pub(crate) fn get(&mut self, source: KeySource) -> Result<&mut dyn DeviceKey, DeviceFault> {
        let lacks = |cause: &str| DeviceFault(cause.into());
        Ok(match source {
            KeySource::Efuses => self.efuses.as_mut().map_err(|cause| lacks(cause))?,
            KeySource::Tpm => self.tpm.as_deref_mut().ok_or_else(|| lacks("this device has no TPM"))?,
            KeySource::Declined => &mut self.declined,
        })
    }
}
