//! Which files the commands and the client send to an appliance.

use std::io::ErrorKind;
use std::net::TcpListener;
use std::time::Duration;

use scotopic_client::{Access, Client, Error, Key};

use crate::samples::samples;

/// The samples that an appliance stores as keys.
const KEYS: &str = "diagonal.key diagonal.json general.key general.json constant-time.key constant-time.json \
    bls12-381.key cmnt.public cnt.public lattice/bfv.key lattice/yashe.evaluation paillier/private.key \
    paillier/private.json paillier/points.database paillier/user-0.key paillier/function.key";

#[test]
fn a_file_of_another_kind_is_refused_before_any_connection() {
    let ((folder, paths), listener) = (samples(), TcpListener::bind("127.0.0.1:0").unwrap());
    let flags = format!("--ca card.pem --timeout 1 --appliance {}", listener.local_addr().unwrap());
    let put = |what: &str, path: &str| folder.run(&format!("{what} put name {path} {flags}"));
    listener.set_nonblocking(true).unwrap();

    for (path, kind) in [
        ("paillier/master.key", "mife-master-key"),
        ("lattice/yashe.secret", "yashe-secret-key"),
        ("cmnt.secret", "cmnt-secret-key"),
        ("cnt.secret", "cnt-secret-key"),
    ] {
        put("key", path).refused(&format!("an appliance stores no {kind} file"));
    }
    for path in &paths {
        let (is_key, cause) = (KEYS.split(' ').any(|key| key == path), format!("error: {path}"));
        let is_in_sets = is_key && !path.contains('/') && !path.ends_with(".public") || path == "model.keys";
        if !is_key {
            put("key", path).refused(&cause);
        }
        if !is_in_sets {
            put("set", &format!("{path} --reveal scores")).refused(&cause);
        }
        if path != "ate.pack" {
            put("pack", path).refused(&cause);
        }
        assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock, "{path}");
    }
}

#[test]
fn no_call_of_the_client_sends_a_key_that_stays_on_the_host() {
    let ((folder, _), listener) = (samples(), TcpListener::bind("127.0.0.1:0").unwrap());
    let access = Access { certificates: String::from_utf8(folder.read("card.pem")).unwrap(), token: None };
    let address = listener.local_addr().unwrap().to_string();
    let client = Client::with_timeout(&address, &access, Some(Duration::from_secs(1))).unwrap();
    let (key, ciphertext) = (folder.read("diagonal.key"), folder.read("data.ct"));
    listener.set_nonblocking(true).unwrap();
    for path in ["master.key", "paillier/master.key", "lattice/yashe.secret", "cmnt.secret", "cnt.secret"] {
        let secret = folder.read(path);
        for outcome in [
            client.put_key("name", &secret).map(drop),
            client.decrypt(&[Key::File(&key), Key::File(&secret)], &ciphertext).map(drop),
            client.compute("mife/decrypt", Some(Key::File(&secret)), &[], &[&ciphertext]).map(drop),
            client.compute("yashe/add", None, &[], &[&ciphertext, &secret]).map(drop),
        ] {
            assert!(matches!(outcome, Err(Error::Withheld { .. })), "{path}: {outcome:?}");
        }
    }
    for foreign in ["lattice/fhe.secret", "paillier/private.json", "model.json"].map(|path| folder.read(path)) {
        assert!(matches!(client.put_key("name", &foreign), Err(Error::Withheld { .. })));
        assert!(matches!(client.decrypt(&[Key::File(&foreign)], &ciphertext), Err(Error::Withheld { .. })));
        assert!(matches!(
            client.compute("bfv/multiply", Some(Key::File(&foreign)), &[], &[]),
            Err(Error::Withheld { .. })
        ));
    }
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn every_kind_of_key_is_stored() {
    let (folder, _) = samples();
    let (_server, url) = folder.serve("--insecure --config small");
    for path in KEYS.split(' ').filter(|path| !path.starts_with("bls12-381")) {
        folder.run(&format!("key put name {path} --appliance {url}")).ok();
    }
}
