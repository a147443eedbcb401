//! Quadratic functions, pairings and the table.

use scotopic_learn::Reference;
use scotopic_schemes::Curve;

use crate::inputs::{Decryptions, Pairings, Shape, Timing, Uniform};
use crate::{FULL_TABLE_BITS, QUICK_TABLE_BITS, RequestTarget, Task, Workload};

/// Requests for a steady rate.
const IMAGES: usize = 16;

impl Workload {
    pub const SECURE: Workload = Workload {
        name: "secure",
        work: "the model digits with every default: the 785-coordinate ciphertext, projected by a secret P, to its label",
        curve: Curve::DEFAULT,
        paper_ms: None,
        target_ms: None,
        request_target: Some(RequestTarget { request_ms: 14.0, per_second: 75.0 }),
        table_bits: None,
        inputs: || Decryptions::labels(IMAGES, false).map(Task::Decrypt),
    };
    pub const MNIST: Workload = Workload {
        name: "mnist",
        work: "n = 40, 10 diagonal keys; mean of the first 8 test images",
        curve: Curve::PAPER,
        paper_ms: Some(86.6),
        target_ms: Some(0.866),
        request_target: None,
        table_bits: Some(FULL_TABLE_BITS),
        inputs: || Decryptions::images(Reference::Mnist, 8, Curve::PAPER, Timing::Variable).map(Task::Decrypt),
    };
}

pub const WORKLOADS: &[Workload] = &[
    Workload::SECURE,
    Workload {
        name: "secure-open",
        work: "the same with a public P, so that the ciphertext has 40 coordinates",
        request_target: Some(RequestTarget { request_ms: 2.9, per_second: 400.0 }),
        inputs: || Decryptions::labels(IMAGES, true).map(Task::Decrypt),
        ..Workload::SECURE
    },
    Workload::MNIST,
    Workload {
        name: "fashion",
        work: "n = 128, 10 diagonal keys; mean of the first 4 test images",
        curve: Curve::PAPER,
        paper_ms: Some(379.6),
        target_ms: Some(7.6),
        request_target: None,
        table_bits: Some(FULL_TABLE_BITS),
        inputs: || Decryptions::images(Reference::Fashion, 4, Curve::PAPER, Timing::Variable).map(Task::Decrypt),
    },
    Workload {
        name: "general",
        work: "n = 40, one key; x, y and a dense F uniform in [-175, 175]",
        curve: Curve::PAPER,
        paper_ms: Some(253.4),
        target_ms: Some(1.0),
        request_target: None,
        table_bits: Some(QUICK_TABLE_BITS),
        inputs: || Uniform::new(Shape::Dense, 40, 175).draw().map(Task::Decrypt),
    },
    Workload {
        name: "pairings",
        work: "256 independent pairings; per pairing",
        curve: Curve::PAPER,
        paper_ms: Some(0.0596),
        target_ms: Some(0.0143),
        request_target: None,
        table_bits: None,
        inputs: || Pairings::random(256).map(Task::Pairings),
    },
    Workload {
        name: "table",
        work: "2^27 entries, built on the cores and sorted; scaled from 2^18 and 2^20",
        curve: Curve::PAPER,
        paper_ms: Some(535_000.0),
        target_ms: Some(45_000.0),
        request_target: None,
        table_bits: None,
        inputs: || Task::table([18, 20]),
    },
    Workload {
        name: "mnist-ct",
        work: "mnist in constant time, with its proven result bound of 2^37",
        curve: Curve::PAPER,
        paper_ms: Some(96.1),
        target_ms: None,
        request_target: None,
        table_bits: Some(FULL_TABLE_BITS),
        inputs: || {
            let result_bits = Reference::Mnist.model().result_bound().ilog2();
            Decryptions::images(Reference::Mnist, 8, Curve::PAPER, Timing::Constant { result_bits }).map(Task::Decrypt)
        },
    },
    Workload {
        name: "diagonal-ct",
        work: "n = 128, one diagonal key in constant time, with a result bound of 2^41",
        curve: Curve::PAPER,
        paper_ms: Some(156.0),
        target_ms: Some(7.8),
        request_target: None,
        table_bits: Some(FULL_TABLE_BITS),
        inputs: || Uniform::in_constant_time(Shape::Diagonal, 128, 41).draw().map(Task::Decrypt),
    },
    Workload {
        name: "mnist-full",
        work: "mnist from the 785-coordinate ciphertext, with its checks and its constant-time projection",
        curve: Curve::PAPER,
        paper_ms: None,
        target_ms: Some(10.0),
        request_target: None,
        table_bits: Some(FULL_TABLE_BITS),
        inputs: || Decryptions::full_images(Reference::Mnist, 8).map(Task::Decrypt),
    },
    Workload {
        name: "mnist-bls",
        work: "mnist on bls12-381",
        curve: Curve::DEFAULT,
        paper_ms: None,
        target_ms: None,
        request_target: None,
        table_bits: Some(QUICK_TABLE_BITS),
        inputs: || Decryptions::images(Reference::Mnist, 8, Curve::DEFAULT, Timing::Variable).map(Task::Decrypt),
    },
];
