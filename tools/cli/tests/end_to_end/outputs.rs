//! No slip on the command line destroys a file, or puts one thing in another's place.

use std::os::unix::fs::symlink;

use scotopic_emulator::Engine;

use crate::rig::{Folder, Outcome, Rig, SCOTOPIC};
use crate::samples::{V1, samples};

#[test]
fn an_input_is_never_replaced_under_any_name() {
    let (folder, _) = samples();
    folder.write("f", "1,1,1");
    symlink("master.key", folder.path("symbolic")).unwrap();
    std::fs::hard_link(folder.path("master.key"), folder.path("hard")).unwrap();
    let keygen = "qf keygen --master-key master.key --diagonal f -o";
    for (command, output, input) in [
        (keygen, "master.key", "master.key"),
        (keygen, "./paillier/../master.key", "master.key"),
        (keygen, "symbolic", "master.key"),
        (keygen, "hard", "master.key"),
        (keygen, "f", "f"),
        ("qf encrypt --public-key public.key f -o", "public.key", "public.key"),
        ("convert general.json -o", "general.json", "general.json"),
        ("mife user-key --master-key paillier/master.key --user 0 -o", "paillier/master.key", "paillier/master.key"),
        ("paillier convert paillier/private.json -o", "paillier/private.json", "paillier/private.json"),
        ("model keygen model.json --public-key new --keys", "model.json", "model.json"),
        ("qf decrypt --key diagonal.key data.ct --engine rtl --waveform", "data.ct", "data.ct"),
    ] {
        let before = folder.read(input);
        folder.run(&format!("{command} {output} --force")).refused("no input is ever replaced");
        assert_eq!(folder.read(input), before, "{command} {output}");
    }
}

#[test]
fn a_log_or_a_waveform_replaces_nothing_unasked() {
    let (folder, _) = samples();
    for (flag, file) in
        [("--firmware-log", "paillier/private.json"), ("--firmware-log", "card.store"), ("--waveform", "passphrase")]
    {
        let before = folder.read(file);
        folder.run(&format!("modular power --modulus 7 2 3 --engine rtl {flag} {file}")).refused("--force replaces it");
        assert_eq!(folder.read(file), before);
    }
}

#[test]
fn a_master_key_that_exists_is_used_or_refused_and_stays() {
    let folder = Folder::new();
    folder.copy(V1, "");
    folder.copy("examples", "");
    let keygen = |model: &str, master: &str| {
        folder.run(&format!("model keygen {model} --master-key {master} --public-key public --keys keys --force"))
    };
    let foreign = folder.read("master.key");
    keygen("model.json", "master.key").refused("needs a master key of dimension 4");
    assert_eq!(folder.read("master.key"), foreign);

    keygen("model.json", "master").ok();
    let before = ["master", "public"].map(|file| folder.read(file));
    folder.write("rows", "8,9,8\n24,2.5,1.8\n");
    folder.run("encrypt --public-key public rows -o old.ct").ok();
    let train = "model train --data crockery.csv --label-column kind --hidden 6";
    folder.run(&format!("{train} --public-key public -o second.json")).ok();
    keygen("second.json", "master").ok();
    assert_eq!(folder.run("classify --keys keys --public-key public old.ct").ok(), "cup\nplate\n");
    folder.run(&format!("{train} --range 0:40 --input-bound 7 --allow-loss -o other.json")).ok();
    keygen("other.json", "master").refused("would misread");
    assert_eq!(["master", "public"].map(|file| folder.read(file)), before);
}

#[test]
fn a_restore_wipes_nothing_unasked() {
    let (folder, _) = samples();
    let (_server, url) = folder.serve("--config small");
    let ask = |command: &str| folder.run(&format!("{command} --appliance {url}"));
    for (kind, add, remove) in [
        ("packs", "pack put ate ate.pack", "pack delete ate"),
        ("credentials", "credential put new --role monitor --holder-token new.token", "credential revoke new"),
        ("keys", "key put one diagonal.key", "key delete one"),
    ] {
        ask(add).ok();
        ask("restore keys.backup --backup-passphrase-file passphrase").refused(&format!("holds {kind}, which"));
        ask(remove).ok();
    }
    ask("restore keys.backup --backup-passphrase-file passphrase").ok();
}

#[test]
fn a_name_that_is_also_a_file_is_refused() {
    let rig = Rig::on(Engine::Model);
    rig.copy(V1, "");
    rig.copy(&format!("{V1}/paillier"), "paillier");
    rig.ask("key put total diagonal.key").ok();
    for name in ["total", "local", "mnist", "3"] {
        rig.write(name, rig.read("general.key"));
    }
    rig.ask("qf decrypt --key total data.ct").refused("also the name of a stored key");
    rig.ask("paillier decrypt --key total paillier/number.json").refused("also the name of a stored key");
    assert_eq!(rig.ask("qf decrypt --key ./total --key local data.ct").results(), [-56, -56]);
    rig.run("model evaluate mnist").refused("also a built-in model");
    rig.run("paillier multiply paillier/number.json 3 -o out").refused("also a number");
}

#[test]
fn there_may_be_more_files_than_descriptors() {
    let folder = Folder::new();
    folder.copy(V1, "");
    let names = Vec::from_iter((0..70).map(|index| format!("{index}.ct")));
    names.iter().for_each(|name| folder.write(name, folder.read("model.ct")));
    let mut shell = folder.program("sh");
    shell.args(["-c", "ulimit -n 64 && exec \"$0\" classify --keys model.keys \"$@\"", SCOTOPIC]).args(&names);
    assert_eq!(Outcome::of(shell).results(), [1; 70]);
}

#[test]
fn no_escape_code_reaches_the_terminal() {
    let folder = Folder::new();
    folder.copy(V1, "");
    let model = String::from_utf8(folder.read("model.json")).unwrap();
    folder.write("named.json", model.replace("\"cup\"", "\"\\u001b[2J\u{9b}2J\""));
    folder.write("field.json", model.replace("\"bias\"", "\"\\u001b[2J\u{9b}\": 1, \"bias\""));
    folder.write("curve.toml", "\u{9b}2J = 1");
    folder.write("row", "8,9,8");
    let named = folder.run("classify --model named.json row --format json");
    assert_eq!(named.json()[0]["name"], "\x1b[2J\u{9b}2J");
    let refusals =
        ["inspect field.json", "pack build --curve curve.toml -o out", "inspect \x1b[2J", "inspect --2J\x1b[H"];
    for outcome in refusals.map(|command| folder.run(command)).iter().inspect(|it| it.refused("2J")).chain([&named]) {
        assert!(
            ![&outcome.stdout, &outcome.stderr].iter().any(|text| text.contains(['\x1b', '\u{9b}'])),
            "{outcome:?}"
        );
    }
}
