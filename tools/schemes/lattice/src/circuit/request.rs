//! Having an appliance run a circuit.

use std::collections::BTreeMap;

use scotopic_lattice::circuit::Circuit;
use scotopic_protocol::remote::{Appliance, Key};

use crate::{Error, File, Kind, routes};

/// The result's file. `kind` is the circuit's, and the ciphertexts are in the appliance's form, by name.
pub fn run(
    appliance: &dyn Appliance,
    kind: Kind,
    key: Key,
    texts: &BTreeMap<String, Vec<u8>>,
) -> Result<Vec<u8>, Error> {
    let (names, wiring): (Vec<String>, _) = match key {
        Key::File(file) => {
            let wiring = Circuit::parse(file)?.wiring;
            (wiring.inputs.iter().map(|input| input.name.clone()).collect(), Some(wiring))
        }
        Key::Stored(name) => {
            let stored = appliance.stored_keys()?.into_iter().find(|key| key.name == name && key.kind == kind.name());
            let names = stored.and_then(|mut key| key.details.remove("inputs"));
            let lack = || Error::Values(format!("the appliance shows no {} called {name:?}", kind.name()));
            (names.ok_or_else(lack)?.split(',').map(String::from).collect(), None)
        }
    };
    let files = Vec::from_iter(names.iter().filter_map(|name| Some(&texts.get(name)?[..])));
    if files.len() != names.len().max(texts.len()) {
        return Err(Error::Values(format!("the circuit takes the ciphertexts {}, and no others", names.join(", "))));
    }
    // A circuit's file is long, so what the appliance would refuse is found here.
    if let Some(wiring) = wiring {
        let contents = |bytes| {
            let file = File::parse(bytes, wiring.kinds()[0])?;
            wiring.label.check_match(&file.label, ["the circuit", "a ciphertext"]).map(|()| file.contents)
        };
        wiring.contents(&files.iter().copied().map(contents).collect::<Result<Vec<_>, _>>()?)?;
    }
    let route = if kind == Kind::YasheCircuit { routes::YASHE_EVALUATE } else { routes::BFV_EVALUATE };
    Ok(appliance.call(route, Some(key), &[], &files)?.to_vec())
}
