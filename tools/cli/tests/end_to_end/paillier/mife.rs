//! Multi-input inner products.

use std::io::ErrorKind;
use std::net::TcpListener;
use std::process::Stdio;

use rand::Rng;
use scotopic_paillier_host::BigInt;
use scotopic_paillier_host::files::UserCiphertext;
use scotopic_paillier_host::mife::{MasterKey, Parameters};
use scotopic_testing::rng;

use super::{csv, with_samples};
use crate::rig::{Folder, Outcome};

const V2: &str = "tools/cli/tests/samples/v2/mife";

fn with_rounds() -> Folder {
    let folder = Folder::new();
    folder.copy(V2, "");
    folder.write("a", "1,2");
    folder.write("b", "1,3");
    folder
}

#[test]
fn inner_products_equal_the_plaintexts_at_the_papers_sizes_and_with_more_users_than_values() {
    let (rig, mut random) = (with_samples(), rng());
    for (users, length) in [(4, 16), (16, 32), (64, 64), (20, 1), (1, 3)] {
        let parameters = Parameters { users, length, bound: 255, weight_bound: 255 };
        let master = MasterKey::generate(1024, parameters, &mut random).unwrap();
        let [x, y] = [(); 2].map(|()| Vec::from_iter((0..users * length).map(|_| random.gen_range(-255..=255i64))));
        rig.write("master", master.to_bytes().unwrap());
        rig.write("y", csv(&y, length));
        rig.write("x", csv(&x[..length], length));
        rig.run("mife keygen --master-key master y -o key --force").ok();
        rig.run("mife user-key --master-key master --user 0 -o user --force").ok();
        rig.ask("mife encrypt --on-appliance --key user x -o first --force").ok();
        let others = x.chunks(length).enumerate().skip(1).rev().flat_map(|(user, x)| {
            master.encrypt(user, 0, &Vec::from_iter(x.iter().map(|&x| BigInt::from(x))), &mut random).unwrap()
        });
        rig.write("all", Vec::from_iter(others.chain(rig.read("first"))));
        let expected: i64 = x.iter().zip(&y).map(|(x, y)| x * y).sum();
        assert_eq!(rig.ask("mife decrypt --key key all").results(), [expected], "{users} users of {length}");
    }
}

#[test]
fn the_largest_results_of_either_sign_come_back_with_stored_keys() {
    let (rig, bound, weight) = (with_samples(), i64::MAX, i32::MAX);
    rig.run(&format!(
        "mife setup --bits 1024 --users 2 --length 1 --bound {bound} --weight-bound {weight} --master-key m"
    ))
    .ok();
    rig.write("x", bound.to_string());
    for user in 0..2 {
        rig.run(&format!("mife user-key --master-key m --user {user} -o {user}.key")).ok();
    }
    rig.ask("key put zero 0.key").ok();
    rig.ask("mife encrypt --key zero x -o 0.ct").ok();
    rig.run("mife encrypt --on-host --key 1.key x -o 1.ct").ok();
    for weight in [weight, -weight, 0] {
        rig.write("y", csv(&[weight; 2], 1));
        rig.run("mife keygen --master-key m y -o key --force").ok();
        rig.ask("key put stored key").ok();
        let expected = 2 * i128::from(bound) * i128::from(weight);
        assert_eq!(rig.ask("mife decrypt --key stored 1.ct 0.ct").ok(), format!("{expected}\n"));
    }
}

#[test]
fn rounds_do_not_mix_whatever_the_header_says() {
    let rig = with_samples();
    rig.run("mife setup --bits 1024 --users 2 --length 1 --bound 1000 --weight-bound 1 --master-key m").ok();
    rig.write("y", "1\n1\n");
    for user in 0..2 {
        rig.run(&format!("mife user-key --master-key m --user {user} -o {user}.key")).ok();
    }
    rig.ask("key put zero 0.key").ok();
    for (name, round, x) in [("first", String::new(), [10, 20]), ("last", format!("--round {}", u64::MAX), [700, -5])] {
        for (user, key) in ["zero", "1.key"].into_iter().enumerate() {
            rig.write("x", x[user].to_string());
            rig.ask(&format!("mife encrypt --key {key} x {round} -o {name}.{user}")).ok();
        }
        rig.run(&format!("mife keygen --master-key m y {round} -o {name}")).ok();
        assert_eq!(rig.ask(&format!("mife decrypt --key {name} {name}.0 {name}.1")).results(), [x[0] + x[1]]);
    }
    rig.ask("mife decrypt --key first last.0 first.1").refused("and the key is for round 0");
    rig.ask("mife decrypt --key last first.0 first.1").refused("user 0's ciphertext is of round 0");

    let last = rig.read("last.0");
    rig.write("forged", UserCiphertext { round: 0, ..UserCiphertext::parse(&last).unwrap() }.write().unwrap());
    let mixed: i128 = rig.ask("mife decrypt --key first forged first.1").ok().trim().parse().unwrap();
    assert!(mixed.abs() > 1 << 40, "{mixed} is no random residue");

    // One key, as a file and stored.
    rig.ask("mife encrypt --key 0.key x -o again").refused("as a stored key");
    rig.ask("mife encrypt --key 0.key x --round 5 -o five").ok();
    rig.ask("mife encrypt --key zero x --round 5 -o again").refused("from its file");
}

#[test]
fn a_key_file_encrypts_once_in_a_round_under_any_name_and_anywhere() {
    let rig = with_samples();
    rig.copy(V2, "new");
    rig.write("a", "1,2");
    rig.write("b", "1,3");
    rig.write("large", "1,101");
    for key in ["user-0.key", "new/user-0.key"] {
        rig.write("copy", rig.read(key));
        rig.run(&format!("mife encrypt --on-host --key {key} large -o out")).refused("out of bounds");
        rig.run(&format!("mife encrypt --on-host --key {key} a -o first --force")).ok();
        for place in ["--on-host", "--on-appliance"] {
            rig.ask(&format!("mife encrypt {place} --key copy b -o out")).refused("other values for round 0");
            rig.ask(&format!("mife encrypt {place} --key copy a -o retry --force")).ok();
        }
    }
    for place in ["--on-host", "--on-appliance"] {
        rig.ask(&format!("mife encrypt {place} --key user-0.key a --round 1 -o out")).refused("only round 0");
    }
    rig.run("mife keygen --master-key master.key new/weights.csv --round 1 -o out").refused("only round 0");

    let mut homeless = rig.command("mife encrypt --on-host --key copy a --round 1 -o out");
    homeless.env("XDG_STATE_HOME", rig.path("a"));
    Outcome::of(homeless).refused("cannot record that round 1 is used");
    assert!(!rig.path("out").exists());
}

#[test]
fn of_several_processes_one_takes_a_round() {
    let folder = with_rounds();
    let start = |value: usize| {
        folder.write(&format!("{value}.csv"), format!("0,{value}"));
        let mut command =
            folder.command(&format!("mife encrypt --on-host --key user-0.key {value}.csv -o {value}.out"));
        command.stderr(Stdio::null()).spawn().unwrap()
    };
    let all = Vec::from_iter((0..8).map(start));
    assert_eq!(all.into_iter().map(|mut child| child.wait().unwrap()).filter(|status| status.success()).count(), 1);
    assert_eq!(folder.list().iter().filter(|name| name.ends_with(".out")).count(), 1);
}

#[test]
fn a_key_file_and_its_values_stay_on_the_host_unless_asked() {
    let (folder, listener) = (with_rounds(), TcpListener::bind("127.0.0.1:0").unwrap());
    folder.write("card.pem", std::fs::read(crate::rig::in_repository(crate::samples::V1).join("card.pem")).unwrap());
    listener.set_nonblocking(true).unwrap();
    let flags = format!("--ca card.pem --timeout 1 --appliance {}", listener.local_addr().unwrap());
    folder.run(&format!("mife encrypt --key ./user-0.key a --round 7 -o new.ct {flags}")).ok();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert_eq!(folder.run("mife decrypt --key function.key new.ct user-1.ct").results(), [15]);
    folder.run(&format!("mife encrypt --key ./user-0.key a --round 7 -o sent.ct --on-appliance {flags}")).refused("");
    assert!(listener.accept().is_ok());
}

#[test]
fn version_2_files_and_records_still_work() {
    let folder = with_rounds();
    assert_eq!(folder.run("mife decrypt --key function.key user-0.ct user-1.ct").results(), [3]);
    for (command, sample) in [("user-key --user 0", "user-0.key"), ("keygen weights.csv --round 7", "function.key")] {
        folder.run(&format!("mife {command} --master-key master.key -o again --force")).ok();
        assert_eq!(folder.read("again"), folder.read(sample));
    }
    folder.write("same", "5,-6");
    let record = folder.state().join("rounds/e1f420443323aba082aa73baa874acce");
    std::fs::create_dir_all(&record).unwrap();
    std::fs::write(record.join("7"), folder.read("user-0.round")).unwrap();
    folder.run("mife encrypt --on-host --key user-0.key a --round 7 -o out").refused("other values for round 7");
    folder.run("mife encrypt --on-host --key user-0.key same --round 7 -o out").ok();

    let (_server, url) = folder.serve("--config small");
    let ask = |command: &str| folder.run(&format!("{command} --appliance {url}"));
    folder
        .write("passphrase", std::fs::read(crate::rig::in_repository(crate::samples::V1).join("passphrase")).unwrap());
    ask("restore rounds.backup --backup-passphrase-file passphrase --force").ok();
    ask("mife encrypt --key one a --round 7 -o new.ct").refused("other values for round 7");
    folder.write("same", "2,-1");
    ask("mife encrypt --key one same --round 7 -o new.ct").ok();
    assert_eq!(ask("mife decrypt --key function.key user-0.ct new.ct").results(), [3]);
}
