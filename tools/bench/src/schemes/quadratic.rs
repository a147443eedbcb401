//! Quadratic functions, pairings and the table.

use scotopic_learn::Reference;
use scotopic_schemes::Curve;

use crate::inputs::{Decryptions, Pairings, Shape, Timing, Uniform};
use crate::{FULL_TABLE_BITS, QUICK_TABLE_BITS, Task, Workload};

impl Workload {
    pub const MNIST: Workload = Workload {
        name: "mnist",
        work: "n = 40, 10 diagonal keys; mean of the first 8 test images",
        curve: Curve::DEFAULT,
        paper_ms: Some(86.6),
        target_ms: Some(0.866),
        table_bits: Some(FULL_TABLE_BITS),
        inputs: || Decryptions::images(Reference::Mnist, 8, Curve::DEFAULT, Timing::Variable).map(Task::Decrypt),
    };
}

pub const WORKLOADS: &[Workload] = &[
    Workload::MNIST,
    Workload {
        name: "fashion",
        work: "n = 128, 10 diagonal keys; mean of the first 4 test images",
        curve: Curve::DEFAULT,
        paper_ms: Some(379.6),
        target_ms: Some(7.6),
        table_bits: Some(FULL_TABLE_BITS),
        inputs: || Decryptions::images(Reference::Fashion, 4, Curve::DEFAULT, Timing::Variable).map(Task::Decrypt),
    },
    Workload {
        name: "general",
        work: "n = 40, one key; x, y and a dense F uniform in [-175, 175]",
        curve: Curve::DEFAULT,
        paper_ms: Some(253.4),
        target_ms: Some(1.0),
        table_bits: Some(QUICK_TABLE_BITS),
        inputs: || Uniform::new(Shape::Dense, 40, 175).draw().map(Task::Decrypt),
    },
    Workload {
        name: "pairings",
        work: "256 independent pairings; per pairing",
        curve: Curve::DEFAULT,
        paper_ms: Some(0.0596),
        target_ms: Some(0.0143),
        table_bits: None,
        inputs: || Pairings::random(256).map(Task::Pairings),
    },
    Workload {
        name: "table",
        work: "2^27 entries, built on the cores and sorted; scaled from 2^18 and 2^20",
        curve: Curve::DEFAULT,
        paper_ms: Some(535_000.0),
        target_ms: Some(45_000.0),
        table_bits: None,
        inputs: || Task::table([18, 20]),
    },
    Workload {
        name: "mnist-ct",
        work: "mnist in constant time, with a result bound of 2^33",
        curve: Curve::DEFAULT,
        paper_ms: Some(96.1),
        target_ms: Some(1.5),
        table_bits: Some(FULL_TABLE_BITS),
        inputs: || {
            Decryptions::images(Reference::Mnist, 8, Curve::DEFAULT, Timing::Constant { result_bits: 33 })
                .map(Task::Decrypt)
        },
    },
    Workload {
        name: "diagonal-ct",
        work: "n = 128, one diagonal key in constant time, with a result bound of 2^41",
        curve: Curve::DEFAULT,
        paper_ms: Some(156.0),
        target_ms: Some(7.8),
        table_bits: Some(FULL_TABLE_BITS),
        inputs: || Uniform::in_constant_time(Shape::Diagonal, 128, 41).draw().map(Task::Decrypt),
    },
    Workload {
        name: "mnist-full",
        work: "mnist from the 785-coordinate ciphertext, with its checks and its projection",
        curve: Curve::DEFAULT,
        paper_ms: None,
        target_ms: Some(10.0),
        table_bits: Some(FULL_TABLE_BITS),
        inputs: || Decryptions::full_images(Reference::Mnist, 8).map(Task::Decrypt),
    },
    Workload {
        name: "mnist-bls",
        work: "mnist on bls12-381, which needs the 384-bit build",
        curve: Curve::RECOMMENDED,
        paper_ms: None,
        target_ms: None,
        table_bits: Some(QUICK_TABLE_BITS),
        inputs: || Decryptions::images(Reference::Mnist, 8, Curve::RECOMMENDED, Timing::Variable).map(Task::Decrypt),
    },
];
