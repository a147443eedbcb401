//! Two appliances behind HAProxy, with the configuration in `deploy/`.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::os::unix::net::UnixStream;
use std::process::Stdio;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use scotopic_client::{Access, Client, Revealed};
use scotopic_emulator::Engine;
use scotopic_schemes::Curve;

use crate::authority::Authority;
use crate::rig::{Folder, Running, eventually, in_repository};

const CLIENTS: usize = 4;

/// A server's status in HAProxy's own statistics.
fn status(folder: &Folder, server: &str) -> String {
    let mut table = String::new();
    if let Ok(mut socket) = UnixStream::connect(folder.path("stats")) {
        socket.write_all(b"show stat\n").and_then(|()| socket.read_to_string(&mut table)).unwrap();
    }
    let rows: Vec<Vec<_>> = table.lines().map(|line| line.split(',').collect()).collect();
    let field = |name| {
        rows.iter()
            .find(|row| row.get(1) == Some(&server))
            .map(|row| row[rows[0].iter().position(|&column| column == name).unwrap()])
    };
    format!("{} {}", field("status").unwrap_or_default(), field("check_code").unwrap_or_default())
}

fn every_request_gets_its_answer_when_one_of_two_is_killed(engine: Engine, requests: usize) {
    let (folder, mut authority) = (Folder::new(), Authority::new(Curve::PAPER, 1, 1));
    folder.write("passphrase", "a passphrase for the fleet");
    folder.write("plus.key", authority.diagonal_key(&[1], 1000));
    folder.write("minus.key", authority.diagonal_key(&[-1], 1000));
    let [(first, one), (_second, two)] = ["one.img", "two.img"].map(|card| {
        let files = "--ca fleet.pem --token-file admin.token --passphrase-file passphrase";
        folder.run(&format!("provision {card} --name 127.0.0.1 {files}")).ok();
        folder.serve(&format!("--card {card} --engine {engine} --config small"))
    });
    let run = |command: &str, urls: &[&str]| {
        let appliances = urls.join(" --appliance ");
        folder.run(&format!("{command} --ca fleet.pem --token-file admin.token --appliance {appliances}"))
    };

    let front = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    folder.write("stats.cfg", format!("global\n    stats socket {}\n", folder.path("stats").display()));
    let mut haproxy = folder.program("haproxy");
    haproxy.env("PATH", std::env::var("PATH").unwrap() + ":/usr/sbin");
    haproxy.arg("-db").arg("-f").arg(in_repository("deploy/haproxy.cfg")).args(["-f", "stats.cfg"]);
    haproxy.envs([
        ("SCOTOPIC_LISTEN", &*front),
        ("SCOTOPIC_CA", "fleet.pem"),
        ("SCOTOPIC_1", &one[8..]),
        ("SCOTOPIC_2", &two[8..]),
    ]);
    let _haproxy = Running(haproxy.stderr(Stdio::null()).spawn().expect("the tests need haproxy"));
    let becomes = |server, expected: &str| eventually(expected, || status(&folder, server) == expected);

    run("unlock --passphrase-file passphrase", &[&one]).ok();
    becomes("scotopic1", "UP 200");
    becomes("scotopic2", "DOWN 503");
    let set = "set put signs plus.key minus.key --reveal scores";
    run(set, &[&two, &one]).refused(&format!("1 of 2 appliances failed: {two}"));
    assert_eq!(run("set list", &[&one]).ok().lines().count(), 1);
    run("unlock --passphrase-file passphrase", &[&one, &two]).ok();
    run(&format!("{set} --quota 100000"), &[&one, &two]).ok();
    run("credential put app --role client --set signs --holder-token app.token", &[&one, &two]).ok();
    folder.run("table build --curve bn254-beuchat --bits 8 -o small.table").ok();
    [&one, &two].iter().for_each(|url| _ = run("table load small.table", &[url]).ok());
    becomes("scotopic2", "UP 200");

    let text = |name| String::from_utf8(folder.read(name)).unwrap();
    let access = Access { certificates: text("fleet.pem"), token: Some(text("app.token").trim().parse().unwrap()) };
    let spent = |url: &str| Client::new(url, &access).unwrap().sets().unwrap()[0].spent as usize;
    let inputs: Vec<_> = (1..=requests as i64).map(|x| (x, authority.encrypt(&[x], &[3]))).collect();
    let answered = AtomicUsize::new(0);
    thread::scope(|scope| {
        for inputs in inputs.chunks(requests / CLIENTS) {
            let (client, answered) =
                (Client::new(&front, &access).unwrap().with_patience(Duration::from_secs(20)), &answered);
            scope.spawn(move || {
                for (x, ciphertext) in inputs {
                    let Revealed::Scores(reply) = client.decrypt_set("signs", ciphertext).unwrap() else {
                        panic!("a label")
                    };
                    assert_eq!(reply.results, [Some(3 * x), Some(-3 * x)]);
                    answered.fetch_add(1, Relaxed);
                }
            });
        }
        eventually("a third is answered", || answered.load(Relaxed) >= requests / 3);
        assert!(spent(&one) > 0);
        drop(first);
        assert!(answered.load(Relaxed) < requests - CLIENTS, "it must die in mid-run");
    });
    assert!(answered.into_inner() == requests && spent(&two) < requests);
    becomes("scotopic1", "DOWN ");
}

#[test]
#[ignore = "needs haproxy"]
fn model() {
    every_request_gets_its_answer_when_one_of_two_is_killed(Engine::Model, 200);
}

#[test]
#[ignore = "run it with make test-long"]
fn long_run_rtl() {
    every_request_gets_its_answer_when_one_of_two_is_killed(Engine::Rtl, 48);
}
