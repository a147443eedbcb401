//! A private key and a plaintext stay on the host, and a wrong key gives no number.

use std::io::ErrorKind;
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::samples::samples;

#[test]
fn no_secret_is_sent_unasked() {
    let ((folder, _), listener) = (samples(), TcpListener::bind("127.0.0.1:0").unwrap());
    listener.set_nonblocking(true).unwrap();
    let flags = format!("--ca card.pem --timeout 1 --appliance {}", listener.local_addr().unwrap());
    let encrypt = format!("paillier encrypt --public-key paillier/public.json 1234 -o x --force {flags}");
    let decrypt = format!("paillier decrypt --key paillier/private.json x {flags}");
    folder.run(&encrypt).ok();
    assert_eq!(folder.run(&decrypt).results(), [1234]);
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    for command in [encrypt, decrypt] {
        folder.run(&format!("{command} --on-appliance")).refused("appliance");
        assert!(listener.incoming().map_while(Result::ok).count() > 0);
    }
}

#[test]
fn the_wrong_key_for_pheutils_ciphertext_prints_no_number() {
    let (folder, _) = samples();
    folder.run("paillier keygen --bits 1056 --private-key wrong --public-key wrong.public").ok();
    for value in 0..12 {
        let ours: Value =
            folder.run(&format!("paillier encrypt --on-host --public-key paillier/public.json {value} -o -")).json();
        folder.write("x", json!({ "v": ours["v"], "e": ours["e"] }).to_string());
        assert_eq!(folder.run("paillier decrypt --on-host --key paillier/private.json x").results(), [value]);
        folder.run("paillier decrypt --on-host --key wrong x").refused("the key is");
    }
}
