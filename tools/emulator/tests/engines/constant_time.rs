//! The constant-time policy and its replies.

use scotopic_emulator::Engine;
use scotopic_schemes::Curve;
use scotopic_schemes::qf::{Bounds, Function, KeyOptions, MasterKey, Matrix};
use scotopic_testing::{metric, rng};
use serde_json::json;

use crate::rig::{TABLE, curl, start};

on_both_engines!(one_key_makes_the_whole_request_constant_time);

pub const BOUND: i64 = 5000;

/// Issues keys that agree in every public value, and ciphertexts that they take to chosen results.
pub struct Authority(MasterKey);

impl Authority {
    pub fn new() -> Self {
        Self::on(Curve::PAPER)
    }

    pub fn on(curve: Curve) -> Self {
        Self(MasterKey::generate_with(curve, 2, Bounds { x: 1 << 30, y: 1 }, &mut rng()).unwrap())
    }

    pub fn key(&self, function: &Function, constant_time: bool) -> Vec<u8> {
        let options = KeyOptions { result_bound: Some(BOUND as u64), weight_bound: Some(3), constant_time };
        self.0.function_key_with(function, options).unwrap().as_bytes().into()
    }

    pub fn projection(&self, rows: [[i32; 2]; 2], constant_time: bool) -> Vec<u8> {
        self.0.projection(&Matrix::from_rows(&rows).unwrap(), constant_time).unwrap().as_bytes().into()
    }

    /// For the keys that follow that projection.
    pub fn projected(&self, rows: [[i32; 2]; 2]) -> Authority {
        Authority(self.0.project(&Matrix::from_rows(&rows).unwrap()).unwrap())
    }

    /// It gives `result` for any F whose first row sums to one, and whose second sums to zero.
    pub fn ciphertext(&self, result: i64) -> Vec<u8> {
        self.0.public_key().encrypt_with(&[result, 77], &[1, 1], &mut rng()).unwrap().as_bytes().into()
    }
}

pub fn general(rows: [[i32; 2]; 2]) -> Function {
    Function::dense(&Matrix::from_rows(&rows).unwrap()).unwrap()
}

pub fn diagonal(weights: [i32; 2]) -> Function {
    Function::diagonal(&weights).unwrap()
}

fn one_key_makes_the_whole_request_constant_time(engine: Engine) {
    let (appliance, authority) = (start(engine), Authority::new());
    let call = |request: &str, body: &[u8]| curl(&appliance, request, body);
    let decrypt = |query: &str, result| call(&format!("POST /v1/qf/decrypt?{query}"), &authority.ciphertext(result));
    call(&format!("POST {TABLE}?bits=8"), b"").with(200);
    for (name, weight, constant_time) in [("sealed", 1, true), ("open", 2, false)] {
        let reply = call(&format!("PUT /v1/keys/{name}"), &authority.key(&diagonal([weight, 0]), constant_time));
        assert_eq!(reply.with(201)["key"]["constant_time"], constant_time);
    }

    let reply = decrypt("keys=open", 21).with(200);
    assert!(reply["results"] == json!(["42"]) && reply.get("hold").is_none());
    decrypt("keys=open", BOUND).refused(422, "no_result", "5000");
    for (query, result, results) in [
        ("keys=open&constant_time=true", 21, json!(["+00000000000000042"])),
        ("keys=sealed&constant_time=false", -42, json!(["-00000000000000042"])),
        ("keys=open,sealed", BOUND, json!([null, "+00000000000005000"])),
    ] {
        let reply = decrypt(query, result).with(200);
        assert_eq!(reply["results"], results);
        let [deadline, wait] = ["deadline_ms", "wait_ms"].map(|name| reply["hold"][name].as_f64().unwrap());
        assert!(0.0 < wait && wait < deadline, "{reply}");
        if let Some(work) = reply["stats"]["device_ms"].as_f64() {
            assert!(deadline < work / 2.0, "it must cover only the search: {reply}");
            assert!((0.25..0.6).contains(&(wait / deadline)), "the prediction must be close: {reply}");
        }
    }
    assert_eq!(metric(&call("GET /v1/metrics", b"").text(), "overruns_total"), 0);
}
