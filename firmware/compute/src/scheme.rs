//! How a scheme describes itself to the appliance.

use alloc::vec::Vec;

use scotopic_protocol::api::{Health, key_kind};

use crate::metrics::Page;
use crate::{Accelerator, Bytes, Call, Collection, Cores, Error, Handler, Key, KeyKind, Pending, Request, Route};

/// Most need only keys and routes, and take the rest from [`Scheme::EMPTY`].
pub struct Scheme {
    pub keys: &'static [KeyKind],
    pub routes: &'static [Route],
    /// What it stores beside keys.
    pub collections: &'static [&'static Collection],
    /// Runs at boot, with the firmware's packs of microcode. It may have the accelerator [keep](Accelerator::keep) state.
    pub start: fn(&Accelerator, &[&[u8]]) -> Result<(), Error>,
    /// Runs at boot, and after a fault of the fabric. If it fails, so does the appliance.
    pub self_test: fn(&Cores) -> Result<(), Error>,
    pub add_health: fn(&Call, &mut Health) -> Result<(), Error>,
    pub add_metrics: fn(&Call, &mut Page) -> Result<(), Error>,
}

impl Scheme {
    pub const EMPTY: Scheme = Scheme {
        keys: &[],
        routes: &[],
        collections: &[],
        start: |_, _| Ok(()),
        self_test: |_| Ok(()),
        add_health: |_, _| Ok(()),
        add_metrics: |_, _| Ok(()),
    };

    /// Loads a key as the appliance would, if it is one of this scheme's.
    pub fn load(&self, cores: Cores, file: Bytes) -> Option<Pending<Key>> {
        let (name, _) = key_kind(&file).ok()?;
        self.keys.iter().find(|kind| kind.name == name).map(|kind| (kind.load)(cores, file))
    }

    /// Runs a route that answers with a file, if it has one with this path.
    pub fn compute(&self, path: &str, cores: Cores, request: Request) -> Option<Pending<Vec<u8>>> {
        match self.routes.iter().find(|route| route.path == path)?.handler {
            Handler::File(run) => Some(run(cores, request)),
            Handler::Reply(_) => None,
        }
    }
}
