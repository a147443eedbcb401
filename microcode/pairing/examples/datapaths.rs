//! The cycle model behind the choice of datapath: `cargo run -p scotopic-pairing-kernels --example datapaths`.
//!
//! It gives each candidate all the DSPs of the budget and no stalls, so its times are floors.

use scotopic_check::{Kernel, Purpose};
use scotopic_curves::Curve;

const DSP_BUDGET: f64 = 2300.0;
const CYCLES_PER_MS: f64 = 210e3;

/// What a workload asks of the multipliers.
#[derive(Default)]
struct Work {
    /// Field multiplications, with Karatsuba at each level of the tower.
    multiplications: f64,
    /// The same work as sums of products, and one reduction for each sum.
    products: f64,
    reductions: f64,
    /// Word products of wide integers.
    raw: f64,
}

struct Datapath {
    name: &'static str,
    units: f64,
    /// Cycles on one unit.
    cycles: fn(&Work) -> f64,
}

/// Montgomery squarings and multiplications of integers of this many words.
fn wide(words: f64, squarings: f64, multiplications: f64) -> Work {
    let reduction = words * words + words;
    let raw = squarings * (words * (words + 1.0) / 2.0 + reduction) + multiplications * (words * words + reduction);
    Work { raw, ..Work::default() }
}

fn main() -> Result<(), scotopic_pairing_kernels::Error> {
    let pack = scotopic_pairing_kernels::compile(
        &Curve::named("bn254-beuchat").expect("it is built in"),
        Purpose::Decryption,
    )?;
    let network = |multiplications: f64, n: f64| {
        // A chain takes about three links for every two weights.
        let calls = [
            (Kernel::MillerLoop, n),
            (Kernel::KeyLoop, 10.0),
            (Kernel::FinalExponentiation, 10.0),
            (Kernel::Multiply, 15.0 * n),
        ];
        calls.into_iter().fold(Work { multiplications, ..Work::default() }, |work, (kernel, count)| Work {
            products: work.products + count * pack.profile(kernel).products as f64,
            reductions: work.reductions + count * pack.profile(kernel).reductions as f64,
            ..work
        })
    };
    // 65 transforms of 2^14 points. A butterfly's two additions take issue slots, like products.
    let butterflies = 65.0 * 14.0 * 8192.0;
    let transforms =
        Work { multiplications: butterflies, products: 3.0 * butterflies, reductions: butterflies, raw: 0.0 };
    // Exponentiations use windows of five bits.
    let workloads = [
        ("MNIST", 0.866, network(606e3, 40.0)),
        ("Fashion-MNIST", 7.6, network(1.71e6, 128.0)),
        ("Paillier decryption", 0.24, wide(8.0, 2.0 * 1024.0, 2.0 * 235.0)),
        ("Encrypted distances", 15.0, wide(16.0, 0.0, 64.0 * (512.0 + 255.0))),
        ("Multi-input encryption", 25.0, wide(16.0, 65.0 * 2048.0, 65.0 * 440.0)),
        ("Multi-input decryption", 34.0, wide(16.0, 16.0 * 5100.0, 64.0 * (1050.0 + 160.0))),
        ("YASHE multiplication", 20.0, transforms),
    ];
    let datapaths = [
        Datapath {
            name: "Whole multipliers",
            units: (DSP_BUDGET / 381.0).floor(),
            cycles: |w| w.multiplications + w.raw,
        },
        Datapath {
            name: "Accumulate, own reducer",
            units: (DSP_BUDGET / 370.0).floor(),
            cycles: |w| w.products + w.raw,
        },
        // Seventeen would fit, but would not shorten the three rounds of MNIST's forty loops.
        Datapath { name: "Accumulate, shared", units: 16.0, cycles: |w| w.products + 2.0 * w.reductions + w.raw },
    ];

    let names = datapaths.each_ref().map(|datapath| format!("{} × {}", datapath.name, datapath.units));
    println!("| Floor, ms | Target | {} |\n|---|--:|--:|--:|--:|", names.join(" | "));
    for (name, target, work) in workloads {
        let floors = datapaths.each_ref().map(|datapath| (datapath.cycles)(&work) / datapath.units / CYCLES_PER_MS);
        let cell = |ms: f64| if ms > target { format!("**{ms:.2}**") } else { format!("{ms:.2}") };
        println!("| {name} | {target} | {} |", floors.map(cell).join(" | "));
    }
    Ok(())
}
