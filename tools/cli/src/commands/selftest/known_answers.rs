//! Small requests whose answers the host knows. They store nothing on the appliance.

use anyhow::{Result, bail, ensure};
use scotopic_bench::inputs::seeded;
use scotopic_client::{Error, Key};
use scotopic_protocol::{Pair, PairsView};
use scotopic_schemes::qf::{Bounds, Function, KeyOptions, MasterKey, Matrix};
use scotopic_schemes::{Curve, oracle};

use crate::appliance::Session;
use crate::tables;

/// Takes the number of cores.
type Check = fn(&Session, Curve, usize) -> Result<()>;

pub const CHECKS: [(&str, Check); 4] = [
    ("pairings", pairings),
    ("a bad point's refusal", bad_point),
    ("decryption", |session, curve, _| decryption(session, curve, false)),
    ("constant time", |session, curve, _| decryption(session, curve, true)),
];

/// Small enough that the results below take giant steps.
const TABLE_BITS: u32 = 10;
const MOST_CORES: usize = 64;

/// Each core gets points of its own, and arkworks judges them.
fn pairings(session: &Session, curve: Curve, cores: usize) -> Result<()> {
    let file = oracle::random_pairs(curve, cores.clamp(1, MOST_CORES), &mut seeded())?;
    let (found, expected) = (session.call(|client| client.pairings(&file))?.results, oracle::pairings(&file)?);
    let wrong: Vec<_> = (0..expected.len()).filter(|&pair| found[pair] != expected[pair]).collect();
    ensure!(wrong.is_empty(), "these of {} pairings are wrong, counting from 0: {wrong:?}", expected.len());
    Ok(())
}

fn bad_point(session: &Session, curve: Curve, _: usize) -> Result<()> {
    let (sound, g2) = (oracle::random_pairs(curve, 1, &mut seeded())?, oracle::outside_subgroup(curve));
    let sound = PairsView::parse(&sound)?;
    let pairs: Vec<_> = sound.pairs().map(|pair| Pair { g2: &g2, ..pair }).collect();
    match session.pairings(&PairsView::write(sound.header(), &pairs)?) {
        Ok(_) => bail!("it paired a point outside G2"),
        Err(Error::Refused { code, .. }) if code == "bad_point" => Ok(()),
        Err(other) => Err(other.into()),
    }
}

fn decryption(session: &Session, curve: Curve, constant_time: bool) -> Result<()> {
    let (x, y, mut rng) = ([97, -100], [-64, 31], seeded());
    let master = MasterKey::generate_with(curve, x.len(), Bounds { x: 100, y: 100 }, &mut rng)?;
    let ciphertext = master.public_key().encrypt_with(&x, &y, &mut rng)?;
    let options = KeyOptions { result_bound: None, weight_bound: Some(3), constant_time };
    let _loan = tables::provide(session, curve, TABLE_BITS)?;
    for function in [Function::diagonal(&[3, -1])?, Function::dense(&Matrix::from_rows(&[[-1, 2], [3, 0]])?)?] {
        let key = master.function_key_with(&function, options)?;
        let expected: i64 = function.terms().map(|(i, j, weight)| i64::from(weight) * x[i] * y[j]).sum();
        let found = session.call(|client| client.decrypt(&[Key::File(key.as_bytes())], ciphertext.as_bytes()))?.results;
        ensure!(found == [expected], "it gave {found:?} in place of {expected}");
    }
    Ok(())
}
