//! Quadratic functions, pairings and the table.

use anyhow::Result;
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
        default_target_ms: None,
        is_long: false,
        has_baseline: true,
        beats_software: false,
        request_target: Some(RequestTarget { request_ms: 8.66, per_second: 130.0 }),
        table_bits: None,
        inputs: || Decryptions::labels(IMAGES, false).map(Task::Decrypt),
    };
    pub const MNIST: Workload = Workload {
        name: "mnist",
        work: "n = 40, 10 diagonal keys; mean of the first 8 test images",
        curve: Curve::PAPER,
        paper_ms: Some(86.6),
        target_ms: Some(0.847),
        request_target: None,
        table_bits: Some(FULL_TABLE_BITS),
        inputs: || Decryptions::images(Reference::Mnist, 8, Curve::PAPER, Timing::Variable).map(Task::Decrypt),
        ..Workload::SECURE
    };
}

pub const WORKLOADS: &[Workload] = &[
    Workload::SECURE,
    Workload {
        name: "secure-open",
        work: "the same with a public P, so that the ciphertext has 40 coordinates",
        request_target: Some(RequestTarget { request_ms: 2.0, per_second: 650.0 }),
        inputs: || Decryptions::labels(IMAGES, true).map(Task::Decrypt),
        ..Workload::SECURE
    },
    Workload::MNIST,
    Workload {
        name: "fashion",
        work: "n = 128, 10 diagonal keys; mean of the first 4 test images",
        paper_ms: Some(379.6),
        target_ms: Some(6.04),
        inputs: || Decryptions::images(Reference::Fashion, 4, Curve::PAPER, Timing::Variable).map(Task::Decrypt),
        ..Workload::MNIST
    },
    Workload {
        name: "general",
        work: "n = 40, one key; x, y and a dense F uniform in [-175, 175]",
        paper_ms: Some(253.4),
        target_ms: Some(0.892),
        table_bits: Some(QUICK_TABLE_BITS),
        inputs: || Uniform::new(Shape::Dense, 40, 175).draw().map(Task::Decrypt),
        ..Workload::MNIST
    },
    Workload {
        name: "pairings",
        work: "256 independent pairings; per pairing",
        paper_ms: Some(0.0596),
        target_ms: Some(0.0129),
        table_bits: None,
        inputs: || Pairings::random(256).map(Task::Pairings),
        ..Workload::MNIST
    },
    Workload {
        name: "table",
        work: "2^27 entries, built on the cores and sorted; scaled from 2^18 and 2^20",
        paper_ms: Some(535_000.0),
        target_ms: Some(33_319.0),
        table_bits: None,
        inputs: || Task::table([18, 20]),
        ..Workload::MNIST
    },
    Workload {
        name: "mnist-ct",
        work: "mnist in constant time, with its proven result bound of 2^37",
        paper_ms: Some(96.1),
        target_ms: None,
        inputs: || {
            let result_bits = Reference::Mnist.model().result_bound().ilog2();
            Decryptions::images(Reference::Mnist, 8, Curve::PAPER, Timing::Constant { result_bits }).map(Task::Decrypt)
        },
        ..Workload::MNIST
    },
    Workload {
        name: "mnist-ct-33",
        work: "the same with the paper's bound of 2^33, which 81 of the 10,000 test images exceed",
        paper_ms: Some(96.1),
        target_ms: Some(1.47),
        inputs: || {
            let timing = Timing::Constant { result_bits: 33 };
            Decryptions::images(Reference::Mnist, 8, Curve::PAPER, timing).map(Task::Decrypt)
        },
        ..Workload::MNIST
    },
    Workload {
        name: "diagonal-ct",
        work: "n = 128, one diagonal key in constant time, with a result bound of 2^41",
        paper_ms: Some(156.0),
        target_ms: Some(6.45),
        inputs: || Uniform::in_constant_time(Shape::Diagonal, 128, 41).draw().map(Task::Decrypt),
        ..Workload::MNIST
    },
    Workload {
        name: "mnist-full",
        work: "mnist from the 785-coordinate ciphertext, with its checks and its constant-time projection",
        paper_ms: None,
        target_ms: Some(9.72),
        inputs: || Decryptions::full_images(Reference::Mnist, 8).map(Task::Decrypt),
        ..Workload::MNIST
    },
    Workload {
        name: "mnist-bls",
        work: "mnist on bls12-381",
        curve: Curve::DEFAULT,
        paper_ms: None,
        target_ms: None,
        table_bits: Some(QUICK_TABLE_BITS),
        inputs: || Decryptions::images(Reference::Mnist, 8, Curve::DEFAULT, Timing::Variable).map(Task::Decrypt),
        ..Workload::MNIST
    },
    Workload {
        has_baseline: true,
        ..Workload::of_paper("pairing", "one pairing alone, with its points checked", 0.983, || {
            Pairings::random(1).map(Task::Pairings)
        })
    },
    Workload {
        name: "pairings-bls",
        work: "256 independent pairings on bls12-381; per pairing",
        request_target: None,
        inputs: || Pairings::on(Curve::DEFAULT, 256).map(Task::Pairings),
        ..Workload::SECURE
    },
    logarithm("logarithm-27", "the search for a result of 27 bits", 0.11, || Task::logarithm(27, &[27])),
    logarithm("logarithm-29", "the search for a result of 29 bits", 1.2, || Task::logarithm(29, &[29])),
    logarithm("logarithm-38", "the search for a result of 38 bits", 17.5, || Task::logarithm(38, &[38])),
    logarithm("logarithm-54", "the same for 54 bits; scaled from 42 and 44", 1_096_478.0, || {
        Task::logarithm(54, &[42, 44])
    }),
];

const fn logarithm(name: &'static str, work: &'static str, paper_ms: f64, inputs: fn() -> Result<Task>) -> Workload {
    Workload { table_bits: Some(FULL_TABLE_BITS), ..Workload::of_paper(name, work, paper_ms, inputs) }
}
