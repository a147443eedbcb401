//! The names of the routines in the appliance's own microcode.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use scotopic_check::{Library, Pack};
use scotopic_isa::Width;

/// By entry.
pub type Symbols = BTreeMap<usize, String>;

static KNOWN: LazyLock<Vec<(Vec<u64>, Symbols)>> = LazyLock::new(|| {
    let of_pack = |Pack { program, routines, .. }| {
        (program, routines.into_iter().map(|routine| (routine.entry.into(), routine.name)).collect())
    };
    let of_library = |library: &Library| {
        let entries = library.kernels.iter().map(|&(entry, _)| entry.into());
        (library.program.to_vec(), entries.zip(library.names.iter().map(|&name| name.into())).collect())
    };
    let libraries = scotopic_integer_kernels::libraries()
        .chain(scotopic_ring_kernels::LIBRARIES.iter().map(|(_, library)| library))
        .chain(scotopic_lattice_kernels::LIBRARIES.iter().map(|(.., library)| library))
        .chain(Width::ALL.iter().map(|&width| &scotopic_ntt_compiled::compiled(width).0));
    scotopic_packs::all().map(of_pack).chain(libraries.map(of_library)).collect()
});

/// Those of the pack or library whose rows these are.
pub fn find(rows: &[u64]) -> Option<&'static Symbols> {
    let is_loaded = |program: &[u64]| program.len().next_multiple_of(2) == rows.len() && rows.starts_with(program);
    KNOWN.iter().find(|(program, _)| is_loaded(program)).map(|(_, symbols)| symbols)
}
