//! The files of format version 1 must keep working. `samples/README.md` describes them.

use std::fs;

use scotopic_paillier_host::files::Content;
use scotopic_paillier_host::{BigUint, wire};

use super::{SAMPLES, with_samples};
use crate::rig::{Rig, in_repository};

on_both_engines!(a_version_1_array_still_decrypts; long: the_other_version_1_files_still_work);

fn a_version_1_array_still_decrypts(rig: &Rig) {
    rig.copy(SAMPLES, "");
    assert_eq!(rig.ask("paillier decrypt --key private.key matrix.array").ok(), "1,-2\n30,400\n");
}

fn the_other_version_1_files_still_work(rig: &Rig) {
    rig.copy(SAMPLES, "");
    assert_eq!(rig.run("paillier decrypt --on-host --key private.json number.json").ok(), "-451.5\n");
    assert_eq!(rig.run("paillier convert private.key -o -").ok().as_bytes(), rig.read("private.json"));

    assert_eq!(rig.run("paillier unmask --database points.database points.share").results(), [0, 25, 13]);
    rig.write("x", "4,6");
    rig.ask("paillier distances --database points.database x --private-key private.json --masked share").ok();
    assert_eq!(rig.run("paillier unmask --database points.database share").results(), [25, 0, 74]);

    rig.run("mife user-key --master-key master.key --user 0 -o again").ok();
    assert_eq!(rig.read("again"), rig.read("user-0.key"));
    rig.ask("mife encrypt --on-appliance --key user-0.key x -o new.ct").ok();
    assert_eq!(rig.ask("mife decrypt --key function.key new.ct user-1.ct").results(), [26]);
    assert_eq!(rig.ask("mife decrypt --key function.key user-0.ct user-1.ct").results(), [3]);

    let call = |route, names: [&str; 2]| {
        rig.client
            .compute(route, None, &[], &names.map(|name| rig.read(name)).each_ref().map(Vec::as_slice))
            .unwrap()
            .file
    };
    let powers = wire::read_residues(&call("modular/power", ["integers", "scalars"]), Content::Integers).unwrap();
    assert_eq!(powers.1, [2u8, 9, 24].map(BigUint::from));
    let [made, stored] = [&call("paillier/encrypt", ["plaintexts", "nonces"])[..], &rig.read("ciphertexts")]
        .map(|file| wire::read_residues(file, Content::Ciphertexts).unwrap());
    assert_eq!(made, stored);
}

#[test]
fn inspect_describes_each_and_shows_no_secret() {
    let rig = with_samples();
    for entry in fs::read_dir(in_repository(SAMPLES)).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let facts = rig.run(&format!("inspect {name} --json")).json();
        let is_secret = name.ends_with(".key") || ["private.json", "points.database"].contains(&&*name);
        assert_eq!(facts["kind"].as_str().unwrap().ends_with("(secret)"), is_secret, "{name}");
        assert!(facts.to_string().len() < 200, "{facts}");
    }
}
