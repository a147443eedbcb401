//! What a reply's statistics hold, and what they leave out.

use scotopic_emulator::Engine;
use scotopic_schemes::{Curve, oracle};
use scotopic_testing::{Sample, rng};
use serde_json::{Value, json};

use crate::rig::{TABLE, curl, start};

on_both_engines!(keys_and_tables_count_as_set_up, a_timeline_lies_within_its_request);

fn count(stats: &Value, name: &str) -> u64 {
    stats[name].as_u64().unwrap()
}

fn keys_and_tables_count_as_set_up(engine: Engine) {
    let (appliance, Sample { ciphertext, keys, results }) = (start(engine), Sample::new(2, 1));
    let early =
        curl(&appliance, "POST /v1/qf/decrypt?keys=-", &[keys[0].clone(), ciphertext.clone()].concat()).with(200);
    let loading = curl(&appliance, "PUT /v1/keys/a", &keys[0]).with(201)["stats"].clone();
    let decrypt = |name, body: &[u8]| curl(&appliance, &format!("POST /v1/qf/decrypt?keys={name}"), body).with(200);
    let (first, second) = (decrypt("a", &ciphertext), decrypt("a", &ciphertext));
    let inline = decrypt("-", &[keys[0].clone(), ciphertext].concat());

    assert!(count(&early["setup"], "table_probes") >= 1 << 12);
    assert_eq!((count(&second["setup"], "fabric_cycles"), count(&second["setup"], "table_probes")), (0, 0));
    assert!(count(&inline["setup"], "fabric_cycles").abs_diff(count(&loading, "fabric_cycles")) < 100);
    for reply in [&first, &second, &inline] {
        let stats = &reply["stats"];
        assert_eq!(reply["results"], json!(results));
        assert!(count(stats, "fabric_cycles").abs_diff(count(&second["stats"], "fabric_cycles")) < 100);
        assert!(count(stats, "table_probes") > 0);
        let (instructions, network) = (&stats["firmware_instructions"], &reply["network_instructions"]);
        if engine == Engine::Model {
            assert!(
                [instructions, network, &stats["device_ms"], &reply["setup"]["device_ms"]].iter().all(|n| n.is_null())
            );
            continue;
        }
        let instructions = instructions.as_u64().unwrap();
        assert!(instructions.abs_diff(count(&second["stats"], "firmware_instructions")) < 3000, "{reply}");
        assert!(instructions > 5000 && network.as_u64().unwrap() > 1000, "{reply}");
        let seconds = count(stats, "fabric_cycles") as f64 / 210e6
            + instructions as f64 / 1.2e9
            + count(stats, "table_probes") as f64 * 150e-9;
        assert!((stats["device_ms"].as_f64().unwrap() - 1e3 * seconds).abs() < 1e-9);
    }
}

fn a_timeline_lies_within_its_request(engine: Engine) {
    let (appliance, Sample { ciphertext, keys, .. }) = (start(engine), Sample::new(1, 1));
    for (request, body) in [
        (format!("POST {TABLE}?bits=8&"), Vec::new()),
        ("POST /v1/pairings?".into(), oracle::random_pairs(Curve::PAPER, 1, &mut rng()).unwrap()),
        ("POST /v1/qf/decrypt?keys=-&".into(), [keys[0].clone(), ciphertext].concat()),
    ] {
        let reply = curl(&appliance, &format!("{request}timeline=true"), &body).with(200);
        let points = reply["timeline"].as_array().unwrap();
        assert_eq!(points[0]["fabric_cycles"], 0, "{reply}");
        let names = ["fabric_cycles", "firmware_instructions"];
        for name in &names[..if engine == Engine::Rtl { 2 } else { 1 }] {
            let counts = points.iter().chain([&reply["stats"]]).map(|stats| count(stats, name));
            assert!(counts.is_sorted_by(|a, b| a < b), "{reply}");
        }
        assert!(curl(&appliance, &format!("{request}timeline=false"), &body).with(200).get("timeline").is_none());
    }
}

/// About half of the cost is the reply's. Fails if the compiler stops vectorising the hex digits, or if sleeping starts to cost by the cycle.
#[test]
#[ignore = "needs make build"]
fn a_pairing_costs_few_instructions() {
    let appliance = start(Engine::Rtl);
    let instructions = |pairs| {
        let pairs = oracle::random_pairs(Curve::PAPER, pairs, &mut rng()).unwrap();
        count(&curl(&appliance, "POST /v1/pairings", &pairs).with(200)["stats"], "firmware_instructions")
    };
    let each = (instructions(20) - instructions(4)) / 16;
    assert!((200..1200).contains(&each), "{each}");
}
