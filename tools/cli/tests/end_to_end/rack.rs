//! An appliance that is left in a rack: its card, its certificate, its address and its alerts.

use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use scotopic_emulator::Engine;

use crate::rig::{Folder, Outcome, Rig, Running, eventually, in_repository};

on_both_engines!(a_card_is_sealed_renewed_and_restarted_and_its_older_copy_noticed);

const PROVISION: &str = "provision card --name 127.0.0.1 --ca ca.pem --token-file token --passphrase-file passphrase";
const UNLOCK: &str = "unlock --passphrase-file passphrase";

fn provisioned(folder: &Folder, flags: &str) {
    folder.write("passphrase", "a passphrase for tests");
    folder.run(&format!("{PROVISION} {flags}")).ok();
}

fn ask(folder: &Folder, url: &str, command: &str) -> Outcome {
    folder.run(&format!("{command} --ca ca.pem --token-file token --appliance {url}"))
}

fn shell(folder: &Folder, script: &str) -> String {
    let mut shell = folder.program("sh");
    shell.args(["-ec", script]);
    Outcome::of(shell).ok().into()
}

fn a_card_is_sealed_renewed_and_restarted_and_its_older_copy_noticed(rig: &Rig) {
    let serve = format!("--card card --engine {} --config small", rig.engine);
    // As for a board, so that its key starts in the clear.
    provisioned(rig, "--device-key efuses");
    let (server, url) = rig.serve(&serve);
    assert!(ask(rig, &url, UNLOCK).stderr.contains("certificate renew"));
    assert_eq!(ask(rig, &url, "certificate show").ok(), "127.0.0.1\t4096-01-01 00:00 UTC\tefuses\texposed\n");
    rig.write("old.pem", rig.read("ca.pem"));
    ask(rig, &url, "certificate renew").ok();
    assert!(ask(rig, &url, "certificate show").ok().ends_with("\tsealed\n"));
    rig.run(&format!("status --ca old.pem --appliance {url}")).refused("TLS");

    ask(rig, &url, "noise --samples 5000 -o noise").ok();
    assert_eq!(std::collections::BTreeSet::from_iter(rig.read("noise")).len(), 256);
    shell(rig, "cp --sparse=always card older");
    let changed = ask(rig, &url, "network --address 192.0.2.77/24 --gateway 192.0.2.1 --mac 02:00:00:00:00:07");
    assert_eq!(changed.ok(), "02:00:00:00:00:07\t192.0.2.77/24\t192.0.2.1\n");
    ask(rig, &url, "network --address 192.0.2.255/24").refused("not one that a host can have");
    ask(rig, &url, "restart").ok();
    let is_back = || rig.run(&format!("status --ca ca.pem --appliance {url}")).stdout.ends_with("locked\n");
    std::thread::sleep(std::time::Duration::from_secs(1));
    eventually("it is back", is_back);
    assert!(rig.run("inspect card").ok().contains("192.0.2.77/24"));
    drop(server);

    rig.run(&format!("serve --listen 127.0.0.1:0 {serve} --efuses other")).refused("sealed to another device");
    if rig.engine == Engine::Model {
        fs::rename(rig.path("older"), rig.path("card")).unwrap();
        let (_server, url) = rig.serve(&serve);
        ask(rig, &url, UNLOCK).refused("older copy");
        ask(rig, &url, &format!("{UNLOCK} --accept-older-card")).ok();
        assert!(ask(rig, &url, "audit list").ok().contains("an older copy of the card"));
    }
}

#[test]
#[ignore = "needs make build"]
fn two_boots_of_one_image_answer_the_same_hello_differently() {
    let (folder, listener) = (&Folder::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    provisioned(folder, "");
    let status = format!("status --ca ca.pem --appliance https://{}", listener.local_addr().unwrap());
    let _client = Running(folder.command(&status).spawn().unwrap());
    let mut hello = [0; 4096];
    let length = listener.accept().unwrap().0.read(&mut hello).unwrap();
    let [first, second] = [(); 2].map(|()| {
        shell(folder, "cp --sparse=always card clone");
        let (_server, url) = folder.serve("--card clone --engine rtl --config small");
        let (mut stream, mut reply) = (TcpStream::connect(&url["https://".len()..]).unwrap(), [0; 43]);
        stream.write_all(&hello[..length]).and_then(|()| stream.read_exact(&mut reply)).unwrap();
        assert_eq!((reply[0], reply[5]), (22, 2), "a ServerHello");
        reply[11..].to_vec()
    });
    assert_ne!(first, second);
}

#[test]
#[ignore = "needs openssl"]
fn an_issuer_signs_the_appliances_request() {
    let folder = &Folder::new();
    provisioned(folder, "");
    let (_server, url) = folder.serve("--card card --config small");
    ask(folder, &url, UNLOCK).ok();
    ask(folder, &url, "certificate request --name 127.0.0.1 --name rack.example -o request.csr").ok();
    let issue = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout issuer.key -out issuer.pem \
        -subj /CN=issuer -days 400 2>&1; openssl x509 -req -in request.csr -CA issuer.pem -CAkey issuer.key -days 90 \
        -copy_extensions copy -out own.pem 2>&1; date -ud \"$(openssl x509 -in own.pem -noout -enddate | cut -d= -f2)\" +%s";
    let expiry = shell(folder, issue).lines().last().unwrap().to_owned();
    ask(folder, &url, "certificate install issuer.pem").refused("unusable");
    ask(folder, &url, "certificate install own.pem").ok();
    folder.write("ca.pem", folder.read("issuer.pem"));
    assert!(ask(folder, &url, "certificate show").ok().starts_with("rack.example,127.0.0.1\t"));
    let metrics =
        format!("curl --disable -sS --noproxy '*' --cacert ca.pem --oauth2-bearer $(cat token) {url}/v1/metrics");
    assert!(shell(folder, &metrics).contains(&format!("\nscotopic_certificate_expiry_seconds {expiry}\n")));
}

#[test]
fn a_version_2_card_opens_with_its_efuses() {
    let folder = &Folder::new();
    folder.copy(crate::samples::V1, "");
    folder.copy("tools/cli/tests/samples/v2/card", "");
    crate::samples::write_card(folder);
    let (_server, url) = folder.serve("--card card --config small --efuses efuses");
    let ask =
        |command: &str| folder.run(&format!("{command} --ca card.pem --token-file admin.token --appliance {url}"));
    ask(UNLOCK).ok();
    assert_eq!(ask("settings").ok(), "{\"search_steps\":2222}\n");
    assert!(ask("credential list").ok().contains("\tmasked_distances:closed,read_database:open\n"));
}

#[test]
#[ignore = "needs make promtool"]
fn every_alert_fires_when_it_should_and_not_before() {
    let read = |name| fs::read_to_string(in_repository(name)).unwrap();
    let (rules, tests) = (read("deploy/alerts.yml"), read("deploy/alerts.test.yml"));
    for alert in rules.lines().filter_map(|line| line.trim().strip_prefix("- alert: ")) {
        assert_eq!(tests.matches(&format!("alertname: {alert},")).count(), 2, "{alert}");
    }
    let folder = Folder::new();
    folder.copy("deploy", "");
    ["monitor.token", "fleet.pem"].iter().for_each(|name| folder.write(name, ""));
    let promtool = in_repository(".tools/bin/promtool");
    shell(
        &folder,
        &format!(
            "for job in 'test rules alerts.test.yml' 'check config prometheus.yml'; do '{}' $job; done",
            promtool.display()
        ),
    );
}
