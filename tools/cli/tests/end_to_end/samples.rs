//! Files that earlier releases wrote must keep working. `samples/README.md` describes them.

use std::fs;
use std::os::unix::fs::FileExt;

use scotopic_schemes::oracle;
use serde_json::json;

use crate::rig::{Folder, Rig};

const BOTH_WIDTHS: [&str; 2] = ["small", "zcu102-384"];

pub const V1: &str = "tools/cli/tests/samples/v1";

on_both_engines!(
    version_1_files_still_work;
    long: version_1_models_and_packs_still_work, a_version_1_card_and_backup_still_open, a_version_1_backup_of_other_keys_packs_and_grants_still_restores
);

fn a_version_1_card_and_backup_still_open(rig: &Rig) {
    BOTH_WIDTHS.iter().for_each(|config| open_card_and_backup(rig, config));
}

fn open_card_and_backup(rig: &Rig, config: &str) {
    rig.copy(V1, "");
    write_card(rig);
    // Each width gets the card as the release left it, which this user's record would show to be older.
    _ = fs::remove_dir_all(rig.state().join("cards"));
    let (_server, url) = rig.serve(&format!("--card card --engine {} --config {config}", rig.engine));
    let ask = |command: &str, token: &str| {
        rig.run(&format!("{command} --ca card.pem --token-file {token}.token --appliance {url}"))
    };
    ask("unlock --passphrase-file passphrase", "admin").ok();
    assert_eq!(ask("audit list", "admin").ok().lines().count(), 8);
    ask("table load bn254-beuchat.table", "admin").ok();
    for _ in ["the card", "the backup"] {
        assert_eq!(ask("set list", "client").ok(), "both\t2\tbn254-beuchat\t3\tlabel\tconstant-time\t1\t5\n");
        assert_eq!(ask("qf decrypt --set both data.ct", "client").results(), [1]);
        assert_eq!(ask("qf decrypt --key identity data.ct", "client").results(), [42]);
        assert_eq!(ask("settings", "admin").ok(), "{\"search_steps\":100000}\n");
        ask("key delete identity", "admin").ok();
        ask("credential revoke client", "admin").ok();
        ask("settings --search-steps 1", "admin").ok();
        ask("restore keys.backup --backup-passphrase-file passphrase --force", "admin").ok();
    }
}

fn a_version_1_backup_of_other_keys_packs_and_grants_still_restores(rig: &Rig) {
    BOTH_WIDTHS.iter().for_each(|config| restore_other_schemes(rig, config));
}

fn restore_other_schemes(rig: &Rig, config: &str) {
    rig.copy(V1, "");
    rig.copy(&format!("{V1}/paillier"), "paillier");
    let (_server, url) = rig.serve(&format!("--engine {} --config {config}", rig.engine));
    let ask = |command: &str| rig.run(&format!("{command} --appliance {url}"));
    ask("restore schemes.backup --backup-passphrase-file passphrase").ok();
    let grants = "decrypt,own_keys,pairings,modular,paillier,paillier_decrypt,masked_distances,read_database,\
        mife_encrypt,mife_decrypt,lattice,integers";
    assert!(ask("credential list").ok().contains(&format!("client\tclient\t{grants}\tprivate,sum\tcrockery\t")));
    assert!(ask("credential list").ok().contains("masked_distances:sum,read_database:private,read_database:sum"));
    assert_eq!(ask("key list").ok().lines().count(), 4);
    for (command, printed) in [
        ("paillier decrypt --key private paillier/number.json", "-451.5\n"),
        ("mife decrypt --key sum paillier/user-0.ct paillier/user-1.ct", "3\n"),
        ("classify --set crockery --public-key model.public model.ct", "cup\n"),
        ("pairing --check --pack ate pairs.json", "true\n"),
    ] {
        assert_eq!(ask(&format!("{command} --token-file client.token")).ok(), printed);
    }
}

fn version_1_files_still_work(rig: &Rig) {
    rig.copy(V1, "");
    rig.ask("table load bn254-beuchat.table").ok();
    let keys = "--key diagonal.key --key general.key --key diagonal.json --key general.json";
    for ciphertext in ["data.ct", "data.json"] {
        assert_eq!(rig.ask(&format!("qf decrypt {keys} {ciphertext}")).results(), [42, -56, 42, -56]);
    }

    let outcome = rig.ask("qf decrypt --key constant-time.key --key constant-time.json data.ct --stats");
    assert!(outcome.results() == [-56, -56] && outcome.stderr.contains("deadline"));

    // Old keys must also agree with what this release makes.
    rig.write("x", "1,2,3");
    rig.run("qf encrypt --public-key public.key x -o new.ct").ok();
    rig.run("qf keygen --master-key master.key --diagonal x -o new.key").ok();
    assert_eq!(rig.ask("qf decrypt --key diagonal.key new.ct").results(), [14]);
    assert_eq!(rig.ask("qf decrypt --key new.key data.ct").results(), [106]);
    rig.write("p", "1,1,1");
    rig.write("one", "1");
    rig.run("qf keygen --master-key master.key --projection p --diagonal one -o projected.key").ok();
    assert_eq!(rig.ask("qf decrypt --key projected.key projected.ct").results(), [24]);

    let pairs = rig.read("generators.pairs");
    assert_eq!(rig.client.pairings(&pairs).unwrap().results, oracle::pairings(&pairs).unwrap());
}

fn version_1_models_and_packs_still_work(rig: &Rig) {
    rig.copy(V1, "");
    rig.ask("set put crockery model.keys --reveal scores").ok();
    rig.write("new.csv", "depth,width,height\n8,8,9\n");
    let old = rig.ask("classify --set crockery --public-key model.public model.ct new.csv --format json").json();
    let new = rig.run("classify --model model.json new.csv --format json").json();
    assert!(old[0]["name"] == "cup" && old[0]["scores"] == old[1]["scores"] && old[1] == new[0], "{old} {new}");

    rig.ask("pack put ate ate.pack").ok();
    rig.run("pack build --curve bn254-beuchat --pairing ate -o new.pack").ok();
    assert_eq!(
        rig.ask("pairing generators.pairs --pack ate").ok(),
        rig.run("pairing generators.pairs --pack new.pack").ok()
    );
    rig.run("pack build --curve bn254-nogami.toml -o nogami.pack").ok();
    assert_eq!(rig.run("inspect nogami.pack --json").json()["curve"], "bn254-nogami");
    assert_eq!(rig.run("qf decrypt --key bls12-381.key bls12-381.json").results(), [-18]);
}

#[test]
fn version_2_models_still_work() {
    let folder = Folder::new();
    folder.copy("tools/cli/tests/samples/v2/model", "");
    folder.run("model keygen model.json --master-key model.master --public-key model.public --keys keys").ok();
    // Each is dark on light, with its one mark on a feature that a class looks at.
    let picture = |mark: usize| Vec::from_iter((0..64).map(|place| if place == mark { "0" } else { "255" })).join(",");
    folder.write("pictures", format!("{}\n{}\n", picture(27), picture(28)));
    assert_eq!(folder.run("classify --keys keys --public-key model.public pictures").results(), [0, 1]);
}

#[test]
fn version_3_models_and_packed_arrays_still_work() {
    let folder = Folder::new();
    folder.copy("tools/cli/tests/samples/v3/model", "");
    folder.write("new.csv", "glaze,width\nmatt,2\nclear,\n");
    let clear = folder.run("model predict linear.json new.csv").ok().to_owned();
    let values = Vec::from_iter(clear.lines().map(|line| line.parse::<f64>().unwrap().round()));
    assert_eq!(values, [14.0, 8.0]);
    assert_eq!(folder.run("classify --keys linear.keys --public-key linear.public new.csv").ok(), clear);
    folder.run("classify --keys linear.keys linear.ct").refused("values or votes");
    folder.write("points.csv", "0,0\n2,0\n5,0\n");
    assert_eq!(folder.run("model predict votes.json points.csv").ok(), "near\nbetween\nfar\n");

    folder.copy("tools/cli/tests/samples/v3/paillier", "");
    folder.copy(&format!("{V1}/paillier"), "v1");
    assert_eq!(folder.run("paillier decrypt --key v1/private.json packed.array").results(), [1, -2, 30, 400, -5]);
}

#[test]
fn a_circuit_and_a_rotation_key_still_work() {
    let folder = Folder::new();
    folder.copy(&format!("{V1}/circuits"), "");
    let decrypt =
        |file: &str| folder.run(&format!("bfv decrypt --parameters parameters --secret-key secret {file}")).results();
    folder.run("bfv run --parameters parameters --key circuit x=x.ct -o first").ok();
    assert_eq!(decrypt("first")[..4], [3, -8, 15, 0]);
    folder.run("bfv evaluate swap(x) x=x.ct --parameters parameters --rotation-key rotation -o second").ok();
    assert_eq!(decrypt("second")[2047..2052], [0, 1, -2, 3, 0]);
}

#[test]
fn inspect_describes_every_sample_and_shows_no_secret() {
    let folder = Folder::new();
    folder.copy(V1, "");
    write_card(&folder);
    for (file, kind, fact, value) in [
        ("master.key", "master key (secret)", "x_bound", json!(10)),
        ("public.key", "public key", "dimension", json!(3)),
        ("general.key", "function key (secret)", "form", json!("general")),
        ("constant-time.json", "function key (secret)", "weight_bound", json!(5)),
        ("data.ct", "ciphertext", "count", json!(1)),
        ("bls12-381.json", "ciphertext", "curve", json!("bls12-381")),
        ("generators.pairs", "pairs", "count", json!(1)),
        ("pairs.json", "pairs", "count", json!(2)),
        ("bn254-beuchat.table", "table", "reach", json!(65_536)),
        ("model.json", "model", "classes", json!(4)),
        ("model.public", "public key of a model", "columns", json!(["width", "height", "depth"])),
        ("model.keys", "set of keys (secret)", "projected_to", json!(3)),
        ("ate.pack", "microcode pack", "purpose", json!("pairing")),
        ("keys.backup", "backup", "argon2id_passes", json!(3)),
        ("card", "card (secret)", "certificates", json!(1)),
        ("admin.token", "token (secret)", "kind", json!("token (secret)")),
    ] {
        let facts = folder.run(&format!("inspect {file} --json")).json();
        assert!(facts["kind"] == kind && facts[fact] == value, "{file}: {facts}");
        let text = folder.run(&format!("inspect {file}")).ok().to_owned();
        // Only a set-up's id is a long number.
        assert!(text.lines().all(|line| line.starts_with("setup id") || line.len() < 50), "{text}");
    }
    folder.write("cut", &folder.read("model.keys")[..500]);
    folder.run("inspect cut").refused("truncated");
    folder.run("inspect passphrase").refused("not one of Scotopic's files");
}

#[test]
fn a_later_version_of_each_format_is_refused() {
    let ((folder, paths), mut count) = (samples(), 0);
    for path in paths {
        let mut file = folder.read(&path);
        let field = |name: &[u8]| file.windows(name.len()).position(|window| window == name).map(|at| at + name.len());
        let at = match &file[..8] {
            b"SCOTOPIC" => Some(10),
            [b'S', b'C', b'O', b'T', ..] => Some(8),
            _ => field(b"\"version\": ").or(field(b"\"version\":")),
        };
        let Some(at) = at else { continue };
        file[at] += 8;
        folder.write(&path, file);
        write_card(&folder);
        folder.run(&format!("inspect {}", path.trim_end_matches(".store"))).refused("version 9");
        count += 1;
    }
    assert!(count >= 50, "{count}");
}

#[test]
fn a_later_version_of_a_format_that_may_leave_it_out_is_refused() {
    let (folder, _) = samples();
    for (path, command) in [("data.json", "convert"), ("general.json", "convert"), ("pairs.json", "pairing --check")] {
        let text = String::from_utf8(folder.read(path)).unwrap();
        let output = if command == "convert" { format!("-o {path}.out") } else { "--config small".into() };
        let run = |version: u32| {
            folder.write(path, text.replacen('{', &format!("{{\"version\": {version},"), 1));
            folder.run(&format!("{command} {path} {output}"))
        };
        run(2).refused("version 2");
        run(1).ok();
    }
    folder.write("later.toml", [b"version = 2\n", &folder.read("bn254-nogami.toml")[..]].concat());
    folder.run("pack build --curve later.toml -o later.pack").refused("version");
}

/// Every sample, and their paths.
pub fn samples() -> (Folder, Vec<String>) {
    let (folder, mut paths) = (Folder::new(), Vec::new());
    for part in ["", "lattice/", "paillier/"] {
        folder.copy(&format!("{V1}/{part}"), part);
        let entries = folder.path(part).read_dir().unwrap().map(Result::unwrap);
        paths.extend(entries.map(|entry| format!("{part}{}", entry.file_name().display())));
    }
    (folder, paths)
}

pub fn write_card(folder: &Folder) {
    let card = fs::File::create(folder.path("card")).unwrap();
    card.set_len(128 << 20).unwrap();
    card.write_all_at(&folder.read("card.mbr"), 0)
        .and(card.write_all_at(&folder.read("card.store"), 64 << 20))
        .unwrap();
}
