//! Every constant-time route on the rtl engine, with its secrets followed through the board's ELF.

use std::fs;

use scotopic_isa::boards::DEFAULT_CONFIG;
use scotopic_paillier_host::files::{
    Content, Database, EncryptionKey, FunctionKey, MaskSource, PrivateKey, Residues, Scalars,
};
use scotopic_protocol::{KeyView, ProjectionView};
use scotopic_schemes::Curve;
use scotopic_taint::{Leak, Program, Report, follow};

use crate::constant_time::{Authority, diagonal, general};
use crate::rounds;
use crate::tracer::Tracer;

const FIRMWARE: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../build/bare-metal/aarch64-unknown-none/release/firmware");

/// A route, and the files of its body.
type Request = (String, Vec<Vec<u8>>);

fn request(route: &str, files: &[&[u8]]) -> Request {
    (route.replacen(' ', " /v1/", 1), files.iter().map(|file| file.to_vec()).collect())
}

/// What the threat model calls secret in a file.
fn secrets(file: &[u8]) -> Vec<&[u8]> {
    let last = |bytes: usize| &file[file.len() - bytes.next_multiple_of(16)..][..bytes];
    let residues = [Content::Plaintexts, Content::Nonces, Content::Integers].map(|kind| Residues::parse(file, kind));
    if let Ok(key) = KeyView::parse(file) {
        vec![key.point(), last(key.diagonal().or(key.dense()).map_or(0, |weights| 4 * weights.iter().len()))]
    } else if let Ok(projection) = ProjectionView::parse(file) {
        vec![last(4 * projection.weights.iter().len())]
    } else if let Some(residues) = residues.into_iter().flatten().next() {
        vec![residues.values.bytes]
    } else if let Ok(scalars) = Scalars::parse(file) {
        vec![scalars.values.bytes]
    } else if let Ok(database) = Database::parse(file) {
        vec![database.seed, database.values.as_flattened()]
    } else if let Ok(key) = EncryptionKey::parse(file) {
        match key.masks {
            MaskSource::Seed(seed) => vec![seed],
            MaskSource::Fixed(masks) => vec![masks.bytes],
        }
    } else if let Ok(key) = FunctionKey::parse(file) {
        vec![key.mask.0, key.exponents.values.bytes]
    } else {
        vec![]
    }
}

/// The secret bits of each byte. A factor's length is public, and so is its being odd.
fn masks(file: &[u8]) -> Vec<u8> {
    let (mut masks, place) = (vec![0; file.len()], |part: &[u8]| part.as_ptr().addr() - file.as_ptr().addr());
    secrets(file).into_iter().for_each(|secret| masks[place(secret)..][..secret.len()].fill(u8::MAX));
    for factor in PrivateKey::parse(file).into_iter().flat_map(|key| [key.p, key.q]) {
        (1..factor.bits() - 1).for_each(|bit| masks[place(factor.0) + bit / 8] |= 1 << (bit % 8));
    }
    masks
}

fn reports(tracer: &mut Tracer, elf: &[u8], requests: &[Request]) -> Vec<Report> {
    let (program, bodies) = (
        Program::read(elf).unwrap(),
        Vec::from_iter(requests.iter().map(|(_, files)| files.iter().flat_map(|file| masks(file)).collect())),
    );
    let send = |wire: &mut scotopic_testing::Wire| {
        for (route, files) in requests {
            let answer = wire.call(route, &files.concat());
            assert!(answer.status < 300, "{route}: {}", answer.text());
        }
    };
    tracer.with_registers(send, |log| follow(&program, log, &bodies)).unwrap()
}

fn assert_no_leak(tracer: &mut Tracer, requests: &[Request]) {
    let reports = reports(tracer, &fs::read(FIRMWARE).unwrap(), requests);
    for ((route, _), Report { leaks, instructions, bytes_from_the_fabric, random_blocks }) in
        requests.iter().zip(&reports)
    {
        println!(
            "{route}: {instructions} instructions, {bytes_from_the_fabric} bytes from the fabric, {random_blocks} random blocks"
        );
        leaks.iter().for_each(|(address, (leak, place))| println!("    {leak:?} at {address:#x}: {place}"));
    }
    assert!(reports.iter().all(|report| report.leaks.is_empty()));
    for ((route, _), report) in requests.iter().zip(&reports) {
        assert!(
            if route.starts_with("PUT") { report.random_blocks } else { report.bytes_from_the_fabric } > 0,
            "{route}"
        );
    }
}

fn start(config: &str, name: &str, curve: Curve) -> Tracer {
    Tracer::start_on(config, name, |target| _ = target.call(&format!("POST /v1/tables/{curve}?bits=8"), b"").with(200))
}

fn quadratic(curve: Curve) -> Vec<Request> {
    let (authority, rows) = (Authority::on(curve), [[3, -2], [1, 1]]);
    let (ciphertext, dense) = (&authority.ciphertext(7), &authority.key(&general([[3, -2], [-3, 3]]), true));
    let [first, second] = &[1, -1].map(|weight| authority.projected(rows).key(&diagonal([weight, 0]), true));
    vec![
        request("PUT keys/k", &[dense]),
        request("POST qf/decrypt?keys=k,-", &[ciphertext, &authority.key(&diagonal([1, 0]), true)]),
        request("PUT sets/labels?output=label&quota=9", &[&authority.projection(rows, true), first, second]),
        request("POST qf/decrypt?set=labels", &[ciphertext]),
        request("POST qf/decrypt-batch?set=labels", &[ciphertext, ciphertext]),
        request("PUT sets/scores?output=scores", &[dense]),
        request("POST qf/decrypt-batch?set=scores", &[ciphertext]),
    ]
}

fn paillier() -> Vec<Request> {
    let sample = |name: &str| {
        let folder = if name.contains('/') { "" } else { "v1/paillier/" };
        fs::read(format!("{}/../cli/tests/samples/{folder}{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    let samples: [(_, &[&str]); _] = [
        ("POST modular/multiply", &["integers", "integers"]),
        ("POST modular/power", &["integers", "scalars"]),
        ("POST paillier/encrypt", &["plaintexts"]),
        ("POST paillier/encrypt", &["plaintexts", "nonces"]),
        ("POST paillier/add?rerandomise=false", &["ciphertexts", "plaintexts"]),
        ("POST paillier/multiply?rerandomise=false", &["ciphertexts", "scalars"]),
        ("POST paillier/dot?rerandomise=false", &["ciphertexts", "scalars"]),
        ("POST paillier/rerandomise", &["ciphertexts"]),
        ("PUT keys/private", &["private.key"]),
        ("POST paillier/decrypt?key=private", &["ciphertexts"]),
        ("POST distances/squared?key=-&deterministic=true&constant_time=true", &["points.database", "ciphertexts"]),
        ("POST distances/squared?key=-&masked=true&slot_bits=32", &["points.database", "ciphertexts"]),
        ("POST mife/encrypt?key=-&round=0", &["user-0.key", "user-0.integers"]),
        ("PUT keys/user", &["v2/mife/user-0.key"]),
        ("POST mife/decrypt?key=-", &["function.key", "user-1.ct", "user-0.ct"]),
    ];
    let named = |(route, names): (_, &[&str])| (request(route, &[]).0, names.iter().copied().map(sample).collect());
    let stored = request("POST mife/encrypt?key=user&round=1", &[&rounds::values(3)]);
    samples.into_iter().map(named).chain([stored]).collect()
}

#[test]
#[ignore = "run it with make test-long"]
fn long_run_no_secret_of_a_quadratic_function_shows_at_256_bits() {
    assert_no_leak(&mut start("small", "taint-256", Curve::PAPER), &quadratic(Curve::PAPER));
}

#[test]
#[ignore = "needs make build"]
fn no_secret_of_a_quadratic_function_shows_at_384_bits() {
    assert_no_leak(&mut start(DEFAULT_CONFIG, "taint-384", Curve::DEFAULT), &quadratic(Curve::DEFAULT));
}

#[test]
#[ignore = "run it with make test-long"]
fn long_run_no_secret_of_pailliers_shows_at_256_bits() {
    assert_no_leak(&mut Tracer::start("taint-wide-256", |_| ()), &paillier());
}

#[test]
#[ignore = "run it with make test-long"]
fn long_run_no_secret_of_pailliers_shows_at_384_bits() {
    assert_no_leak(&mut Tracer::start_on(DEFAULT_CONFIG, "taint-wide-384", |_| ()), &paillier());
}

/// With `nop` in place of each instruction that is `orr` or `and` of one register with itself.
fn without_marks() -> Vec<u8> {
    let mut elf = fs::read(FIRMWARE).unwrap();
    for bytes in elf.as_chunks_mut::<4>().0 {
        let (word, same) = (u32::from_le_bytes(*bytes), u32::from(bytes[0] % 32) * 0x1_0021);
        if [0xaa00_0000 | same, 0x8a00_0000 | same].contains(&word) {
            *bytes = 0xd503_201f_u32.to_le_bytes();
        }
    }
    elf
}

#[test]
#[ignore = "needs make build"]
fn variable_time_fails_and_so_does_constant_time_without_its_marks() {
    let (mut tracer, authority) = (start("small", "taint-faults", Curve::PAPER), Authority::new());
    for (constant_time, elf) in [(false, fs::read(FIRMWARE).unwrap()), (true, without_marks())] {
        let key = authority.key(&diagonal([1, 0]), constant_time);
        let report =
            &reports(&mut tracer, &elf, &[request("POST qf/decrypt?keys=-", &[&authority.ciphertext(7), &key])])[0];
        let of_the_scheme = report.leaks.values().filter(|(_, place)| place.contains("scotopic_quadratic"));
        let kinds = Vec::from_iter(of_the_scheme.map(|(leak, _)| *leak));
        assert!(kinds.contains(&Leak::Branch) && kinds.contains(&Leak::Address), "{kinds:?}");
    }
}
