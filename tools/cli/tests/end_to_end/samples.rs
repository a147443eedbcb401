//! Files that earlier releases wrote must keep working. `samples/README.md` describes them.

use std::fs;
use std::os::unix::fs::FileExt;

use scotopic_schemes::oracle;

use crate::rig::{Folder, Rig, in_repository};

on_both_engines!(version_1_files_still_work, a_version_1_card_and_backup_still_open);

fn copy_samples(version: &str, folder: &Folder) {
    for entry in fs::read_dir(in_repository("tools/cli/tests/samples").join(version)).unwrap().map(Result::unwrap) {
        folder.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
}

fn a_version_1_card_and_backup_still_open(rig: &Rig) {
    copy_samples("v1", rig);
    let card = fs::File::create(rig.path("card")).unwrap();
    card.set_len(128 << 20).unwrap();
    card.write_all_at(&rig.read("card.mbr"), 0).and(card.write_all_at(&rig.read("card.store"), 64 << 20)).unwrap();
    let (_server, url) = rig.serve(&format!("--card card --engine {} --config small", rig.engine));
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

fn version_1_files_still_work(rig: &Rig) {
    copy_samples("v1", rig);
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
