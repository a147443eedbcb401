//! What requests leave in the rtl engine's DDR.

use std::fs::{self, File};
use std::ops::Range;
use std::os::unix::fs::FileExt;

use object::{Object, ObjectSymbol};
use rustix::fs::{SeekFrom, seek};
use scotopic_protocol::KeyView;
use scotopic_schemes::{Curve, oracle};
use scotopic_testing::direct::unlock_body;
use scotopic_testing::{rng, table_file};

use crate::constant_time::{Authority, diagonal, general};
use crate::host::Host;
use crate::lifetime::eventually;
use crate::rig::{TABLE, config};
use crate::schemes::{self, Case};
use crate::sets::three_keys;

/// The shim saves the processor's registers below this address. A board has no shim.
const FIRMWARE_START: u64 = 2 << 20;
const PAINT: u8 = 0xee;
/// No frame has as many, not even with the empty cache of neighbours, and the wipe has more.
const ZEROS: [u8; 16 << 10] = [0; _];

struct Ddr(File);

impl Ddr {
    fn of(host: &Host) -> Ddr {
        let descriptors = fs::read_dir(format!("/proc/{}/fd", host.children()[0].as_raw_nonzero())).unwrap();
        let maps = descriptors.map(|entry| entry.unwrap().path());
        let mut files = maps.filter(|path| fs::read_link(path).unwrap().to_string_lossy().contains("scotopic-ddr"));
        Ddr(File::options().read(true).write(true).open(files.next().unwrap()).unwrap())
    }

    fn read(&self, range: Range<u64>) -> Vec<u8> {
        let mut bytes = vec![0; (range.end - range.start) as usize];
        self.0.read_exact_at(&mut bytes, range.start).unwrap();
        bytes
    }

    /// The address of `bytes`, in any page that has been touched.
    fn find(&self, bytes: &[u8]) -> Option<u64> {
        let mut at = FIRMWARE_START;
        while let Ok(start) = seek(&self.0, SeekFrom::Data(at)) {
            at = seek(&self.0, SeekFrom::Hole(start)).unwrap();
            let is_match = |window: &[u8]| window[0] == bytes[0] && window == bytes;
            if let Some(offset) = self.read(start..at).windows(bytes.len()).position(is_match) {
                return Some(start + offset as u64);
            }
        }
        None
    }
}

fn stack() -> Range<u64> {
    let target = scotopic_isa::Config::named(&config()).unwrap().chip.rust_target;
    let bytes =
        fs::read(format!("{}/../../build/bare-metal/{target}/release/firmware", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let elf = object::File::parse(&*bytes).unwrap();
    let address = |name| elf.symbol_by_name(name).unwrap().address();
    address("boot_stack_begin")..address("boot_stack_end")
}

#[test]
#[ignore = "needs make build"]
fn no_key_and_no_result_stays_in_memory() {
    let (mut host, authority) = (Host::start(&[]), Authority::new());
    let target = host.target();
    let (ddr, mut client) = (Ddr::of(&host), target.connect());
    let key = authority.key(&general([[3, -2], [-3, 3]]), true);
    let point = &KeyView::parse(&key).unwrap().point()[..16];
    assert_eq!(client.call(&format!("POST {TABLE}?bits=8"), b"").status, 200);

    // The search finds the key while its request is unfinished, but not once that is abandoned.
    let mut quitter = target.connect();
    quitter.send("PUT /v1/keys/k", key.len() + 1, &key);
    eventually(|| ddr.find(point).is_some());
    drop(quitter);
    eventually(|| ddr.find(point).is_none());

    // A request that is refused before its body is read, and one that gets its result.
    assert_eq!(target.connect().call("PUT /v1/nothing", &key).status, 404);
    let reply = client.call("POST /v1/qf/decrypt?keys=-", &[key.clone(), authority.ciphertext(-4321)].concat());
    let result = "-00000000000004321";
    assert!(reply.text().contains(result));
    for secret in [point, result.as_bytes(), &(-4321i64).to_le_bytes()] {
        eventually(|| ddr.find(secret).is_none());
    }

    // A stored key goes when it is deleted, and when the appliance is locked.
    for act in ["DELETE /v1/keys/k", "POST /v1/lock"] {
        client.call("PUT /v1/keys/k", &key).with(201);
        assert!(ddr.find(point).is_some());
        client.call(act, b"").with(204);
        eventually(|| ddr.find(point).is_none());
    }
    let passphrase = "a guess, which may be near the truth";
    client.call("POST /v1/unlock", &unlock_body(passphrase)).with(403);
    for secret in [passphrase, &target.token().unwrap()[16..]] {
        eventually(|| ddr.find(secret.as_bytes()).is_none());
    }
}

#[test]
#[ignore = "needs make build"]
fn no_request_goes_deeper_than_the_stack_is_wiped() {
    let authority = Authority::new();
    let mut requests = vec![
        (format!("PUT {TABLE}"), table_file(8)),
        (format!("POST {TABLE}?bits=8"), Vec::new()),
        ("POST /v1/pairings".into(), oracle::random_pairs(Curve::PAPER, 1, &mut rng()).unwrap()),
    ];
    for constant_time in [false, true] {
        let keys =
            [general([[3, -2], [-3, 3]]), diagonal([1, 0])].map(|function| authority.key(&function, constant_time));
        requests.push(("POST /v1/qf/decrypt?keys=-,-".into(), [keys.concat(), authority.ciphertext(4321)].concat()));
    }
    requests.push(("PUT /v1/sets/s?output=label&quota=3".into(), three_keys(&authority)));
    requests.push(("POST /v1/qf/decrypt?set=s".into(), authority.ciphertext(1)));
    requests.push(("POST /v1/qf/decrypt-batch?set=s".into(), authority.ciphertext(1).repeat(2)));
    assert_within_the_wipe(requests);
}

#[test]
#[ignore = "needs make build"]
fn no_scheme_goes_deeper_than_the_stack_is_wiped() {
    assert_within_the_wipe(schemes::cases().map(Case::with_its_key));
}

fn assert_within_the_wipe(requests: impl IntoIterator<Item = (String, Vec<u8>)>) {
    let mut host = Host::start(&[]);
    let (mut client, ddr, stack) = (host.target().connect(), Ddr::of(&host), stack());
    assert_eq!(client.call("GET /v1/health", b"").status, 200);
    let unused = ddr.read(stack.clone()).windows(ZEROS.len()).rposition(|window| window == ZEROS).unwrap();
    let paint = vec![PAINT; unused + ZEROS.len() / 2];
    for (request, body) in requests {
        ddr.0.write_all_at(&paint, stack.start).unwrap();
        assert_eq!(client.call(&request, &body).status / 100, 2);
        // The deepest bytes to have lost their paint must be the wipe's, and not a frame's.
        let after = ddr.read(stack.clone());
        let deepest = after.iter().position(|&byte| byte != PAINT).unwrap();
        assert!(deepest < paint.len() && after[deepest..].starts_with(&ZEROS[..4096]), "{request}");
    }
}
