//! Paillier's requests that differ only in secrets, compared instruction by instruction on the rtl engine.

use rand::SeedableRng;
use rand::rngs::StdRng;
use scotopic_paillier_host::files::{self, Content, Database};
use scotopic_paillier_host::random::Random;
use scotopic_paillier_host::{BigUint, PrivateKey, wire};
use scotopic_protocol::api::COSTS_HEADER;
use serde_json::Value;

use crate::tracer::{Observation, Tracer};

fn observe(tracer: &mut Tracer, route: &str, files: &[&[u8]]) -> (Observation, Vec<u8>) {
    let (answer, mut trace) = tracer.trace(&format!("POST /v1/{route}"), &files.concat());
    answer.with(200);
    // The rest formats the network's count too, whose length varies from run to run. The stated count
    // of instructions includes that, so the trace stands in for it.
    trace.truncate(trace.iter().position(|(_, function)| function.contains("serde_json")).unwrap());
    assert!(trace.iter().any(|(_, function)| function.contains("scotopic_wide")));
    let costs: Value = serde_json::from_str(answer.header(COSTS_HEADER).unwrap()).unwrap();
    let accounts = [costs["stats"]["fabric_cycles"].clone(), costs["setup"].clone(), Value::Null];
    assert!(accounts[0].as_u64().unwrap() > 0);
    (Observation { trace, accounts, reply_bytes: answer.body.len() }, answer.body)
}

fn encrypt(key: &PrivateKey, plaintexts: &[BigUint], random: &mut StdRng) -> Vec<u8> {
    wire::residues(Content::Ciphertexts, key.public().n(), &key.public().encrypt(plaintexts, random)).unwrap().to_vec()
}

fn decrypt(tracer: &mut Tracer, key: &PrivateKey, brought: &[u8], m: &[BigUint], random: &mut StdRng) -> Observation {
    let route = if brought.is_empty() { "paillier/decrypt?key=k" } else { "paillier/decrypt?key=-" };
    let (observation, reply) = observe(tracer, route, &[brought, &encrypt(key, m, random)]);
    assert_eq!(wire::read_residues(&reply, Content::Plaintexts).unwrap().1, m);
    observation
}

fn start(name: &str) -> (Tracer, PrivateKey, StdRng) {
    let mut random = StdRng::seed_from_u64(1);
    (Tracer::start(name, |_| ()), PrivateKey::generate(1024, &mut random).unwrap(), random)
}

#[test]
#[ignore = "needs make build"]
fn the_key_and_the_plaintext_change_no_instruction_of_a_decryption() {
    let (mut tracer, first, ref mut random) = start("paillier");
    let second = PrivateKey::generate(1024, random).unwrap();
    let plaintexts = [[BigUint::ZERO, first.public().n() - 1u8], [random.bits(1000), 1u8.into()]];
    let observations = Vec::from_iter([first, second].iter().zip(plaintexts).map(|(key, plaintexts)| {
        assert_eq!(tracer.target.call("PUT /v1/keys/k", &key.to_binary().unwrap()).status / 100, 2);
        decrypt(&mut tracer, key, &[], &plaintexts, random)
    }));
    observations[0].assert_same(&observations[1]);
}

/// Loading also prints N, which is public. Swapping its factors changes every secret, and nothing else.
#[test]
#[ignore = "needs make build"]
fn the_factors_change_no_instruction_of_loading_a_key() {
    let (mut tracer, key, ref mut random) = start("factors");
    let file = key.to_binary().unwrap();
    let files::PrivateKey { n, p, q } = files::PrivateKey::parse(&file).unwrap();
    let [first, second] = [(p, q), (q, p)].map(|(p, q)| {
        decrypt(&mut tracer, &key, &files::PrivateKey { n, p, q }.write().unwrap(), &[7u8.into()], random)
    });
    first.assert_same(&second);
}

#[test]
#[ignore = "needs make build"]
fn plaintexts_scalars_and_rows_change_no_instruction() {
    let (mut tracer, key, ref mut random) = start("scalars");
    let (n, ciphertexts) = (key.public().n(), encrypt(&key, &[1u8.into(), 2u8.into()], random));
    let mut observations = [(BigUint::ZERO, [0, 0]), (n - 1u8, [-128, 127])].map(|(m, values): (_, [i32; 2])| {
        let plaintexts = wire::residues(Content::Plaintexts, n, &[m]).unwrap();
        let scalars = wire::scalars(&values.map(Into::into), 8, true).unwrap();
        let (values, seed) = (&values.map(|value| value.unsigned_abs().to_le_bytes()), &[values[1] as u8; 32]);
        let database = Database {
            names: "",
            columns: 1,
            bits: 8,
            constant_time: false,
            decimals: 0,
            offset: 0,
            seed,
            recipients: &[],
            values,
        };
        let database = database.write().unwrap();
        let requests: [(_, [&[u8]; 2]); 5] = [
            ("paillier/encrypt", [&plaintexts, &[]]),
            ("paillier/multiply", [&ciphertexts, &scalars]),
            ("paillier/dot", [&ciphertexts, &scalars]),
            ("distances/squared?key=-&deterministic=true&constant_time=true", [&database, &ciphertexts]),
            ("distances/squared?key=-&deterministic=true", [&database, &ciphertexts]),
        ];
        Vec::from(requests.map(|(route, files)| observe(&mut tracer, route, &files).0))
    });
    let [first, second] = observations.each_mut().map(|observations| observations.pop().unwrap());
    assert_ne!(first.accounts[0], second.accounts[0], "in variable time, the cycles show the rows");
    observations[0].iter().zip(&observations[1]).for_each(|(first, second)| first.assert_same(second));
}
