//! The files of polynomials, YASHE and BFV: the appliance's, the `fhe` crate's, and coefficients as text.

use std::sync::LazyLock;

use scotopic_lattice_host::bfv::Context;
use scotopic_lattice_host::circuit::Circuit;
use scotopic_lattice_host::{Error, File, Kind, Packing, describe, polynomials, yashe};
use scotopic_protocol::file::HEADER_BYTES;

/// The header, and the parameters and contents after it.
const HEAD_BYTES: usize = HEADER_BYTES + 96;

fn sample(name: &str) -> Vec<u8> {
    crate::samples(&[&format!("lattice/{name}")]).concat()
}

/// The appliance's files are long, and nearly all coefficients. So its seeds are cut short, and [`check`] pads them.
pub fn seeds() -> Vec<Vec<u8>> {
    let ours = "polynomial yashe.secret yashe.public yashe.evaluation yashe.ct yashe.product bfv.key bfv.ct";
    let ours = ours.split(' ').map(|name| sample(name)[..HEAD_BYTES + 32].to_vec());
    let theirs = "fhe.parameters fhe.secret fhe.public fhe.relinearisation fhe.ct".split(' ').map(sample);
    let newer = |name| crate::samples(&[&format!("../v2/lattice/{name}")]).concat();
    let ours = ours.chain(["bfv.ct", "yashe.ct"].map(|name| newer(name)[..HEAD_BYTES + 32].to_vec()));
    let ours = ours.chain([crate::samples(&["circuits/circuit"]).concat()[..HEAD_BYTES + 128].to_vec()]);
    let theirs = theirs.chain(["fhe.secret", "fhe.ct"].map(newer));
    ours.chain(theirs).chain(["3,-1,16", "[\"5\", 6]", "1\r\n2\r\n"].map(Vec::from)).collect()
}

pub fn check(bytes: &[u8]) -> bool {
    let stated = scotopic_protocol::file::peek(bytes).map_or(0, |(_, length)| length.min(1 << 20));
    let padded = [bytes, &vec![0; stated.saturating_sub(bytes.len())]].concat();
    ours(bytes) | ours(&padded) | circuit(&padded) | theirs(bytes) | text(bytes)
}

static CONTEXT: LazyLock<Context> = LazyLock::new(|| Context::from_bytes(&sample("fhe.parameters")).unwrap());

/// A file is the only one with its contents.
fn ours(bytes: &[u8]) -> bool {
    let file = Kind::of(bytes).and_then(|kind| File::parse(bytes, kind).ok());
    let is_described = describe(bytes).is_ok_and(|facts| facts.is_some());
    assert!(Kind::of(bytes).is_none() || is_described == (file.is_some() || Circuit::parse(bytes).is_ok()));
    let Some(file) = file else { return false };
    let bare = polynomials::write(file.label, &polynomials::read(&file)).unwrap();
    assert!(File::parse(&bare, file.label.kind).unwrap().stating(file.contents).unwrap() == bytes);
    match file.label.kind {
        Kind::YasheCiphertext | Kind::YasheProduct => {
            static SECRET: LazyLock<Vec<u8>> = LazyLock::new(|| sample("yashe.secret"));
            drop(yashe::decrypt(&File::parse(&SECRET, Kind::YasheSecretKey).unwrap(), &file));
        }
        Kind::BfvCiphertext => drop(CONTEXT.ciphertext(bytes)),
        Kind::BfvRelinearisationKey => drop(CONTEXT.export_key(bytes)),
        _ => {}
    }
    true
}

fn circuit(bytes: &[u8]) -> bool {
    let Ok(circuit) = Circuit::parse(bytes) else { return false };
    drop(circuit.wiring.contents(&vec![circuit.wiring.plaintexts.first().copied(); circuit.wiring.inputs.len()]));
    assert!(circuit.to_bytes().unwrap() == bytes);
    true
}

/// What is imported comes back, and the library takes what passed the checks without a panic.
fn theirs(bytes: &[u8]) -> bool {
    let parameters = Context::from_bytes(bytes).inspect(|context| {
        assert_eq!(Context::from_bytes(&context.to_bytes()).unwrap().parameters, context.parameters);
    });
    let text = CONTEXT.import_ciphertext(bytes).inspect(|file| {
        CONTEXT.ciphertext(bytes).unwrap();
        assert!(CONTEXT.import_ciphertext(&CONTEXT.export_ciphertext(file).unwrap()).unwrap() == *file);
    });
    let key = CONTEXT.import_key(bytes).inspect(|file| assert!(CONTEXT.export_key(file).is_ok()));
    let secret = CONTEXT.secret_key(bytes).inspect(|key| {
        let text = CONTEXT.ciphertext(&sample("fhe.ct")).unwrap();
        // Any key but the sample's own leaves noise.
        let plain = CONTEXT.decrypt(key, &text, Some(Packing::Coefficients));
        assert!(matches!(plain, Ok(_) | Err(Error::Noise | Error::UnevenNoise)));
    });
    parameters.is_ok() | text.is_ok() | key.is_ok() | secret.is_ok() | CONTEXT.public_key(bytes).is_ok()
}

fn text(bytes: &[u8]) -> bool {
    let label = polynomials::label(1024, &u128::MAX.into()).unwrap();
    let file = polynomials::from_text(&String::from_utf8_lossy(bytes), label).inspect(|file| {
        let coefficients = polynomials::read(&File::parse(file, Kind::Polynomial).unwrap()).concat();
        let written = Vec::from_iter(coefficients.iter().map(ToString::to_string)).join(",");
        assert!(polynomials::from_text(&written, label).unwrap() == *file);
    });
    file.is_ok()
}
