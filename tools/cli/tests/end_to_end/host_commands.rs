//! The commands that need no appliance.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use scotopic_schemes::oracle;
use scotopic_schemes::qf::{Ciphertext, FunctionKey};

use crate::rig::{Folder, Outcome};

const SETUP: &str = "qf setup -n 3 --bound 10 --y-bound 2^4 --master-key master --public-key public";
const ENCRYPT: &str = "qf encrypt --public-key public";
const KEYGEN: &str = "qf keygen --master-key master";

fn set_up() -> Folder {
    let folder = Folder::new();
    folder.run(SETUP).ok();
    folder.write("x", "10,-10,3");
    folder.write("y", "16\n-16\n5\n");
    folder
}

#[test]
fn encryption_refuses_short_long_and_out_of_bounds_vectors() {
    let folder = set_up();
    for (vector, order, cause) in [
        ("1,2", "bad", "the length of x is 2, but must be 3"),
        ("1,2,3,4", "bad y", "the length of x is 4, but must be 3"),
        ("1,2", "x bad", "the length of y is 2, but must be 3"),
        ("1,2,3,4", "x bad", "the length of y is 4, but must be 3"),
        ("1,11,3", "bad y", "x[1] is out of bounds"),
        ("-11,1,3", "bad y", "x[0] is out of bounds"),
        ("1,2,17", "x bad", "y[2] is out of bounds"),
        ("1,2,-9223372036854775808", "x bad", "y[2] is out of bounds"),
        ("1,2.5,3", "bad", "bad: line 1, column 2: \"2.5\" is not an integer"),
        ("", "bad", "bad is empty"),
    ] {
        folder.write("bad", vector);
        folder.run(&format!("{ENCRYPT} {order} -o out")).refused(cause);
    }
    assert_eq!(folder.list(), ["bad", "master", "public", "x", "y"]);
}

#[test]
fn each_encryption_and_each_set_up_is_fresh() {
    let folder = set_up();
    folder.run(&format!("{KEYGEN} --diagonal x -o key")).ok();
    let key = FunctionKey::from_bytes(folder.read("key")).unwrap();
    let [first, second] = ["first", "second"].map(|name| {
        folder.run(&format!("{ENCRYPT} x y -o {name}")).ok();
        let ciphertext = Ciphertext::from_bytes(folder.read(name)).unwrap();
        assert!(oracle::decrypts_to(&key, &ciphertext, 45).unwrap());
        ciphertext.view().points().to_vec()
    });
    assert!(first.chunks(48).all(|word| second.chunks(48).all(|other| other != word)));
    let secrets = |folder: &Folder| folder.read("master")[128..][..192].to_vec();
    assert!(secrets(&folder).chunks(32).zip(secrets(&set_up()).chunks(32)).all(|(one, other)| one != other));
}

#[test]
fn secrets_are_private_and_nothing_is_overwritten_unasked() {
    let folder = set_up();
    folder.write("key", "in the way");
    folder.run(&format!("{KEYGEN} --diagonal x -o key --force")).ok();
    folder.run("convert key -o key.json").ok();
    for name in ["master", "key", "key.json"] {
        assert_eq!(fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777, 0o600, "{name}");
    }
    let master = folder.read("master");
    folder.run(SETUP).refused("master exists; --force replaces it");
    folder.run(&format!("{ENCRYPT} x -o master")).refused("master exists");
    folder.run("qf setup -n 3 --bound 1 --master-key master --public-key nowhere/public --force").refused("nowhere");
    folder.run("qf setup -n 3 --bound 1 --master-key master --public-key ./master --force").refused("different files");
    folder.run("key list --engine rtl --firmware-log master --force").refused("will not replace it");
    assert_eq!(folder.read("master"), master);
    assert_eq!(folder.list(), ["key", "key.json", "master", "public", "x", "y"]);
}

#[test]
fn replacing_a_link_writes_to_its_target() {
    let folder = set_up();
    symlink("y", folder.path("link")).unwrap();
    folder.run(&format!("{ENCRYPT} x -o link --force")).ok();
    assert!(folder.path("link").is_symlink() && Ciphertext::from_bytes(folder.read("y")).is_ok());
}

#[test]
fn conversion_loses_nothing() {
    let folder = set_up();
    folder.write("f", "[[1, 0, -2.0], [0, 0, 0], [3, 4, 5]]");
    folder.run(&format!("{ENCRYPT} x y -o ciphertext")).ok();
    folder.run(&format!("{KEYGEN} --diagonal y -o diagonal")).ok();
    folder.run(&format!("{KEYGEN} --matrix f --variable-time -o general")).ok();
    folder.run(&format!("{KEYGEN} --matrix f --constant-time --weight-bound 5 -o dense")).ok();
    for name in ["ciphertext", "diagonal", "general", "dense"] {
        folder.run(&format!("convert {name} -o {name}.json")).ok();
        let mut command = folder.command(&format!("convert - --to binary -o {name}.again"));
        command.stdin(fs::File::open(folder.path(&format!("{name}.json"))).unwrap());
        Outcome::of(command).ok();
        assert_eq!(folder.read(&format!("{name}.again")), folder.read(name));
    }
    folder.run("convert master -o -").refused("this is a master key file");
}

#[test]
fn mistakes_are_named() {
    let folder = set_up();
    folder.run(&format!("{ENCRYPT} x -o ciphertext")).ok();
    let mut damaged = folder.read("master");
    damaged[150] ^= 1;
    folder.write("damaged", damaged);
    folder.write("twice", "0,1,5\n0,1,6");
    folder.write("outside", "3,1,5");
    folder.write("narrow", "1,2");
    for (arguments, cause) in [
        ("qf keygen --master-key damaged --diagonal x -o out", "damaged: the file is damaged"),
        ("qf keygen --master-key public --diagonal x -o out", "expected a master key file, but this is a public key"),
        ("qf keygen --master-key master --sparse twice -o out", "term 2 repeats an earlier place"),
        ("qf keygen --master-key master --sparse outside -o out", "term 1 lies outside"),
        ("qf keygen --master-key master --matrix twice -o out", "square"),
        ("qf keygen --master-key master --diagonal narrow -o out", "dimension is 2, but must be 3"),
        ("qf keygen --master-key master --diagonal x --result-bound 2^55 -o out", "limit of 2^54"),
        ("qf keygen --master-key master --diagonal x --weight-bound 9 -o out", "exceeds the file's weight bound of 9"),
        ("qf keygen --master-key master --diagonal x --constant-time --variable-time -o out", "cannot be used with"),
        ("qf project --projection narrow ciphertext -o out", "columns is 2, but must be 3"),
        ("qf setup -n 4097 --bound 1 --master-key a --public-key b", "1 to 4096"),
        ("qf decrypt --key absent ciphertext", "cannot read absent"),
        ("qf decrypt --key ciphertext ciphertext", "expected a function key file"),
        ("table build --bits 64 -o out", "2^8 to 2^27 entries"),
        ("serve --firmware-log log", "--engine rtl"),
    ] {
        folder.run(arguments).refused(cause);
    }
    assert!(!folder.path("out").exists());
}

#[test]
fn completions_name_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Folder::new().run(&format!("completions {shell}")).ok().to_owned();
        assert!(script.contains("classify") && script.contains("label-column"), "{shell}");
    }
}
