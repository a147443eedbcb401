//! Writes the libraries that the firmware links, by family, to a JSON file that `formal/prove/microcode` reads.
//!
//! A library's layout has the addresses and sizes that its callers use.

use std::error::Error;
use std::ops::RangeBounds;
use std::{env, fs};

use scotopic_check::Library;
use scotopic_integer_kernels::{self as integers, rows, spectra};
use scotopic_isa::Width;
use scotopic_lattice_kernels::{Domain, Kernel, SUMMANDS};
use scotopic_ntt_compiled::{Tables, compiled};
use scotopic_ntt_kernels::{self as ntt, words};
use serde_json::{Value, json};

/// With the kernels that have these numbers.
fn described(library: &Library, numbers: impl RangeBounds<usize>, layout: Value) -> Value {
    let Library { width, modulus, constants, reserved_words, program, kernels, names } = library;
    let numbers = (0..kernels.len()).filter(|number| numbers.contains(number));
    let kernels = Vec::from_iter(numbers.map(|number| json!([names[number], kernels[number].0])));
    json!({
        "width": width.bits(), "modulus": modulus, "constants": constants, "reserved": reserved_words,
        "program": program, "kernels": kernels, "layout": layout,
    })
}

fn rings() -> Vec<Value> {
    let each = scotopic_ring_kernels::LIBRARIES.iter().map(|(shape, library)| {
        let layout = json!({
            "words": shape.words, "digits": shape.digits, "table": scotopic_ring_kernels::TABLE,
            "modulus": shape.modulus(), "inverse": shape.inverse(), "radix": shape.radix(), "shift": shape.shift(),
        });
        described(library, .., layout)
    });
    each.collect()
}

fn transform_layout(width: Width, to_points: bool) -> Value {
    let primes = Tables::of(width).primes.iter().map(|prime| {
        json!({ "modulus": prime.modulus, "powers": prime.powers, "members": prime.members, "rows": prime.rows })
    });
    json!({
        "to_points": to_points, "primes": Vec::from_iter(primes),
        "row": ntt::ROW, "tile": ntt::TILE, "slot": ntt::SLOT, "block": ntt::BLOCK, "lane": words::LANE,
        "powers": words::POWERS, "seeds": words::SEEDS, "seed_words": words::SEED_WORDS, "unfold": words::UNFOLD,
        "fold": words::FOLD, "forward": words::FORWARD, "inverse": words::INVERSE,
    })
}

/// The library for long products, and the kernels that open each lattice library.
fn transforms() -> Vec<Value> {
    let own = Width::ALL.iter().map(|&width| described(&compiled(width).0, .., transform_layout(width, true)));
    let opening = scotopic_lattice_kernels::LIBRARIES.iter().map(|(domain, _, library)| {
        described(library, ..Kernel::Lift.number(*domain), transform_layout(library.width, *domain == Domain::Points))
    });
    own.chain(opening).collect()
}

fn lattice() -> Vec<Value> {
    let each = scotopic_lattice_kernels::LIBRARIES.iter().map(|(domain, shape, library)| {
        let (at, basis) = (shape.layout(), &Tables::of(library.width).bases[shape.lanes - 1]);
        let parameters = json!({
            "modulus": at.modulus, "negated": at.negated, "threshold": at.threshold, "weights": at.weights,
            "product": at.product, "offset": at.offset, "reciprocal": at.reciprocal,
            "short_reciprocal": at.short_reciprocal, "ratio": at.ratio, "correction": at.correction,
        });
        let mut layout = transform_layout(library.width, *domain == Domain::Points);
        layout["lattice"] = json!({
            "words": shape.words, "lanes": shape.lanes, "shared": words::SHARED, "parameters": parameters,
            "weights": basis.cofactors, "product": basis.product,
            "group": ntt::MAP_GROUP, "share": ntt::share(shape.lanes), "summands": SUMMANDS,
        });
        described(library, Kernel::Lift.number(*domain).., layout)
    });
    each.collect()
}

fn long_integers(width: Width) -> Vec<Value> {
    let primes = Vec::from_iter(Tables::of(width).primes[..integers::PRIMES].iter().map(|prime| prime.modulus));
    let (tail, span) = (integers::tail_words(width), integers::span_words(width));
    let layout = json!({
        "primes": primes, "digit_bits": integers::DIGIT_BITS, "chunk_digits": integers::CHUNK_DIGITS,
        "chunk": integers::chunk_words(width), "tail": tail, "span": span, "cleared": span + tail,
        "strip": spectra::STRIP, "form_sizes": spectra::FORM_SIZES,
        "deficit": rows::DEFICIT, "step_bits": rows::STEP_BITS, "discarded": rows::DISCARDED,
        "strip_bits": rows::STRIP_BITS, "band": rows::BAND, "multiplier_bits": rows::MULTIPLIER_BITS,
        "window": rows::window_words(width), "parameters": rows::PARAMETERS,
    });
    let own = integers::libraries().filter(|library| library.width == width);
    own.map(|library| described(library, .., layout.clone())).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args_os().nth(1).ok_or("name the file to write")?;
    let long = Vec::from_iter(Width::ALL.iter().copied().flat_map(long_integers));
    let families = json!({ "wide": rings(), "transforms": transforms(), "lattice": lattice(), "long": long });
    Ok(fs::write(path, families.to_string())?)
}
