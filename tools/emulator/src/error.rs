use std::fmt::Display;
use std::net::SocketAddr;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use scotopic_isa::CONFIGS;

/// Why an appliance did not start, or stopped.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("there is no engine {0:?}; the engines are model and rtl")]
    UnknownEngine(String),
    #[error("there is no configuration {0:?}; the configurations are {names}", names = config_names())]
    UnknownConfig(String),
    #[error("{0} is not a loopback address, and an emulator, which protects no key from its host, serves no other")]
    NotLoopback(SocketAddr),
    #[error("{0} needs the rtl engine")]
    NeedsRtl(&'static str),
    #[error("the fabric's clock must be from {least} to {most} MHz, not {0}", least = .1.start(), most = .1.end())]
    Clock(u32, RangeInclusive<u32>),
    #[error("the cache check needs a hypervisor's mode, which this configuration's processor lacks")]
    NoCacheCheck,
    #[error("the rtl engine needs Linux")]
    NeedsLinux,
    #[error("the rtl engine listens only on IPv4, such as 127.0.0.1")]
    NeedsIpv4,
    #[error("the rtl engine needs {0}, from Debian's qemu-system-arm; `make build` installs it")]
    QemuMissing(&'static str),
    #[error(
        "the rtl engine needs {path}; run `make {target}` in a checkout, and set SCOTOPIC_BUILD_DIR to its build/ \
         if that is elsewhere"
    )]
    NotBuilt { path: PathBuf, target: String },
    #[error("QEMU needs a card whose size is a power of two, and this one has {0} bytes")]
    CardSize(u64),
    #[error("could not {action}: {cause}")]
    System { action: String, cause: String },
    #[error("the appliance stopped: {0}")]
    Stopped(String),
}

impl Error {
    /// For `map_err`. The action follows the words "could not".
    pub(crate) fn while_trying<E: Display>(action: impl Into<String>) -> impl FnOnce(E) -> Error {
        move |cause| Error::System { action: action.into(), cause: cause.to_string() }
    }
}

fn config_names() -> String {
    CONFIGS.iter().map(|config| config.name).collect::<Vec<_>>().join(", ")
}
