//! TLS, with other people's clients.

use std::process::Command;

use scotopic_emulator::Engine;
use scotopic_testing::{Sample, Target};

use crate::rig::{TABLE, ca_file, curl_command, start};

on_both_engines!(
    python_decrypts_and_curl_uses_each_cipher_and_group,
    only_tls_1_3_with_a_trusted_certificate_gets_through
);

fn python_decrypts_and_curl_uses_each_cipher_and_group(engine: Engine) {
    let (appliance, Sample { ciphertext, keys, results }) = (start(engine), Sample::new(1, 1));
    let (target, ca, files) = (Target::of(&appliance), ca_file(&appliance), tempfile::NamedTempFile::new().unwrap());
    target.call(&format!("POST {TABLE}?bits=8"), b"").with(200);
    std::fs::write(&files, [&keys[0][..], &ciphertext].concat()).unwrap();
    let mut python = Command::new("python3");
    python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/client.py")).arg(appliance.address().to_string());
    let output = python.args([ca.path(), files.path()]).env("TOKEN", target.token().unwrap()).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), format!("TLSv1.3 {}\n", results[0]), "{output:?}");

    let ciphers = ["TLS_AES_128_GCM_SHA256", "TLS_AES_256_GCM_SHA384", "TLS_CHACHA20_POLY1305_SHA256"];
    for (cipher, group) in ciphers.into_iter().zip(["X25519", "P-256", "P-384:X25519"]) {
        let mut curl = curl_command();
        curl.arg("--cacert").arg(ca.path()).args(["--fail", "--tls13-ciphers", cipher, "--curves", group]);
        assert!(curl.arg(appliance.url() + "/v1/health").output().unwrap().status.success(), "{cipher}");
    }
}

fn only_tls_1_3_with_a_trusted_certificate_gets_through(engine: Engine) {
    let appliance = start(engine);
    let (ca, url) = (ca_file(&appliance), appliance.url() + "/v1/health");
    let old = curl_command().arg("--cacert").arg(ca.path()).args(["--tls-max", "1.2", &url]).output().unwrap();
    assert!(String::from_utf8_lossy(&old.stderr).contains("alert"), "{old:?}");
    let costly = curl_command().arg("--cacert").arg(ca.path()).args(["--curves", "P-384", &url]).output().unwrap();
    assert!(String::from_utf8_lossy(&costly.stderr).contains("alert"), "{costly:?}");
    let plain = curl_command().arg(url.replace("https", "http")).output().unwrap();
    assert!(String::from_utf8_lossy(&plain.stdout).contains("tls_required"), "{plain:?}");

    let stranger = Target { address: appliance.address(), ..Target::of(&start(Engine::Model)) };
    assert!(matches!(stranger.client().health(), Err(scotopic_client::Error::Tls { .. })));
    assert!(appliance.client().unwrap().health().unwrap().error.is_none());
}
