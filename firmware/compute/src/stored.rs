//! What the appliance keeps on its card for a scheme, and loads again at each unlock.

use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::Any;

use scotopic_protocol::admin::Grants;

use crate::{Bytes, Cores, Pending};

/// Named objects of one kind, such as keys.
pub struct Collection {
    /// What one is called. The card has it as `NOUN/NAME`, and the audit log as `NOUN.put` and `NOUN.delete`.
    pub noun: &'static str,
    /// What the card calls a small second entry that each one has, and that requests may rewrite.
    pub state: Option<&'static str>,
    /// That entry for a loaded object, where the card's errs on the safe side. Locking and backups use it.
    pub exact_state: fn(&dyn Any) -> Option<Vec<u8>>,
    /// The error code for a name that it lacks.
    pub unknown: &'static str,
    /// How many it may hold, and the error code for one more. All keys together have a limit besides.
    pub most: Option<(usize, &'static str)>,
    /// Whether a client may know of a name. Without it, each may.
    pub is_granted: Option<fn(&Grants, &str) -> bool>,
    /// It must trust nothing, since a backup can be any file.
    pub load: fn(Cores, Entry) -> Pending<Object>,
}

/// An object as the card has it.
pub struct Entry {
    pub name: String,
    pub file: Bytes,
    /// Empty, unless the collection has [that](Collection::state).
    pub state: Vec<u8>,
    /// Whether the appliance was provisioned for schemes that are not secure.
    pub allows_insecure: bool,
}

/// An object in the form that requests use, with what it takes of the limits on keys.
#[derive(Clone)]
pub struct Object {
    pub value: Rc<dyn Any>,
    pub keys: usize,
    pub bytes: usize,
}
