//! What to start.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::str::FromStr;

/// What stands in for the board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// The appliance crate on a host thread, over the instruction-set simulator.
    #[default]
    Model,
    /// The board's firmware in QEMU, over the RTL in Verilator.
    Rtl,
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Model => "model",
            Self::Rtl => "rtl",
        })
    }
}

impl FromStr for Engine {
    type Err = crate::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "model" => Ok(Self::Model),
            "rtl" => Ok(Self::Rtl),
            _ => Err(crate::Error::UnknownEngine(name.into())),
        }
    }
}

/// Where the firmware's decoded log goes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LogDestination {
    Stderr,
    File(PathBuf),
}

/// A fault to bring about on the rtl engine, to see how the appliance and its clients cope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Disturbance {
    /// In the middle of the next job.
    ResetFabric,
    /// In the middle of the next job, until the firmware resets the fabric.
    StopFabricClock,
    /// Every packet is lost, both ways.
    CutLink,
    RestoreLink,
}

impl Disturbance {
    pub(crate) const ALL: [Self; 4] = [Self::ResetFabric, Self::StopFabricClock, Self::CutLink, Self::RestoreLink];
}

/// How to start an appliance. The default is a private `zcu102-384` on the model engine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    pub engine: Engine,
    /// The name of a hardware configuration in `boards.toml`, such as `zcu102` or `zedboard`.
    pub config: String,
    /// A loopback address. Port 0 picks a free port.
    pub listen: SocketAddr,
    /// A provisioned card's image, with which the appliance starts locked. Without one, it provisions
    /// and unlocks a card that ends with it.
    pub card: Option<PathBuf>,
    /// The file of the eFUSEs to which that card is sealed, in place of the [default](crate::default_efuses).
    pub efuses: Option<PathBuf>,
    /// Whether a card that it provisions allows the schemes that are not secure.
    pub insecure: bool,
    /// For the rtl engine only.
    pub firmware_log: Option<LogDestination>,
    /// A file for the fabric's waveform; for the rtl engine only.
    pub waveform: Option<PathBuf>,
    /// Stop if a DMA buffer changes hands without its cache maintenance; for the rtl engine only.
    pub check_caches: bool,
    /// The fabric's clock, in place of its chip's usual one; for the rtl engine only.
    pub megahertz: Option<u32>,
    /// An ELF file for the rtl engine to run, in place of the one that `make build` left.
    pub firmware: Option<PathBuf>,
    /// A program and its first arguments, which the rtl engine runs in place of the Verilator process.
    pub stand_in: Option<(PathBuf, Vec<String>)>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            engine: Engine::default(),
            config: scotopic_isa::boards::DEFAULT_CONFIG.into(),
            listen: (Ipv4Addr::LOCALHOST, 0).into(),
            card: None,
            efuses: None,
            insecure: false,
            firmware_log: None,
            waveform: None,
            check_caches: false,
            megahertz: None,
            firmware: None,
            stand_in: None,
        }
    }
}
