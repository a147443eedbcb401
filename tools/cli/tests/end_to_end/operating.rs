//! The commands of an operator, off the path that the guide takes.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::rig::{Folder, Outcome};

const FILES: &str = "--token-file admin.token --passphrase-file passphrase";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("passphrase", "\u{feff}twelve bytes\r\n");
    folder
}

#[test]
fn a_mistake_in_provisioning_writes_nothing() {
    let folder = folder();
    folder.write("short", "eleven byte");
    folder.write("notes", "not a card");
    for (arguments, cause) in [
        ("card --name a --ca ca --token-file t --passphrase-file short".into(), "12 to 1024 bytes"),
        ("card --name a --ca ca --token-file t".into(), "no terminal"),
        ("card --name a --ca ca --token-file notes --passphrase-file passphrase".into(), "64 hex digits"),
        (format!("card --name a --ca notes {FILES}"), "holds no certificates"),
        (format!("card --name a/b --ca ca {FILES}"), "neither a host name"),
        (format!("card --name a --ca ca --address 192.0.2.0/24 {FILES}"), "not one that a host can have"),
        (format!("card --name a --ca ca --address 192.0.2.1/24 --gateway 10.0.0.1 {FILES}"), "same subnet"),
        (format!("card --name a --ca ca --mac 01:00:00:00:00:01 {FILES}"), "unicast"),
        (format!("card --certificate notes --private-key notes {FILES}"), "no unencrypted private key"),
        (format!("absent/card --name a --ca ca {FILES}"), "cannot write"),
        (format!("notes --name a --ca ca --force {FILES}"), "needs at least"),
    ] {
        folder.run(&format!("provision {arguments}")).refused(cause);
        assert_eq!(folder.list(), ["notes", "passphrase", "short"], "{arguments}");
    }
    assert_eq!(folder.read("notes"), b"not a card");
}

#[test]
fn only_force_overwrites_a_card_and_nothing_one_in_use() {
    let folder = folder();
    let provision = |more: &str| folder.run(&format!("provision card --name 127.0.0.1 --ca ca.pem {FILES} {more}"));
    provision("").ok();
    for secret in ["card", "admin.token"] {
        assert_eq!(fs::metadata(folder.path(secret)).unwrap().permissions().mode() & 0o077, 0);
    }
    provision("").refused("provisioned already");
    let server = folder.serve("--card card");
    provision("--force").refused("in use");
    folder.run("serve --card card --listen 127.0.0.1:0").refused("in use");
    drop(server);

    fs::write(folder.path("card"), "a file system").unwrap();
    fs::File::options().write(true).open(folder.path("card")).unwrap().set_len(128 << 20).unwrap();
    provision("").refused("not blank");
    provision("--force").ok();
}

#[test]
#[ignore = "needs openssl"]
fn a_certificate_from_an_issuer_serves() {
    let folder = folder();
    let openssl = |arguments: &str| {
        let mut command = folder.program("openssl");
        command.args(format!("req -x509 -noenc {arguments}").split(' '));
        Outcome::of(command).ok().to_owned()
    };
    openssl("-newkey ed25519 -keyout issuer.key -out issuer.pem -subj /CN=Issuer");
    let extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:false";
    openssl(&format!(
        "-newkey rsa:2048 -keyout own.key -out own.pem -subj /CN=Own -CA issuer.pem -CAkey issuer.key {extensions}"
    ));
    folder.run(&format!("provision card --certificate own.pem --private-key issuer.key {FILES}")).refused("unusable");
    folder.run(&format!("provision card --certificate own.pem --private-key own.key {FILES}")).ok();
    let (_server, url) = folder.serve("--card card");
    let ask = |command: &str, url: &str| folder.run(&format!("{command} --ca issuer.pem --appliance {url}"));
    folder.write("plain", "twelve bytes");
    ask("unlock --passphrase-file plain", &url).ok();
    ask("key list", &url).refused("send a token");
    ask("key list --token-file admin.token", &url).ok();
    ask("status", &url.replace("127.0.0.1", "localhost")).refused("not valid for name");
}
