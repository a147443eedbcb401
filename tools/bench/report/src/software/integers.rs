//! CMNT and CNT encryption in GMP, on one core. CNT's elements are expanded beforehand, and read from memory.

use anyhow::{Context, Result};
use rug::Integer as Big;
use rug::integer::Order;
use scotopic_bench::Computation;
use scotopic_integers::Variant;
use scotopic_integers::encrypt::Coins;
use scotopic_integers::files::{Ciphertext, Plaintext, PublicKey, size_for};
use scotopic_integers_host::rows::row;
use scotopic_store::Random;

use super::work::{Baseline, Work};

pub const BASELINES: &[Baseline] = &[
    (Variant::Cmnt.route(), "GMP", |computation| encrypt(Variant::Cmnt, computation)),
    (Variant::Cnt.route(), "GMP", |computation| encrypt(Variant::Cnt, computation)),
];

fn encrypt(variant: Variant, computation: &Computation) -> Result<Work<'_>> {
    let key = PublicKey::parse(variant, computation.key.as_deref().context("the workload has no key")?)?;
    let (origin, group, modulus) = (key.origin, key.origin.group, Big::from_digits(key.modulus, Order::Lsf));
    let mut elements: Vec<_> = key.each_listed().map(|listed| Big::from_digits(listed, Order::Lsf)).collect();
    if variant == Variant::Cnt {
        for (index, element) in elements.iter_mut().enumerate() {
            *element += Big::from_digits(&row(group, key.seed, index).to_u64_digits(), Order::Lsf);
        }
    }
    let (offset, random) = (&modulus - (Big::from(2) << group.noise_bits), Random::new(b"baseline"));
    Ok(Box::new(move || {
        let coins = Coins::draw(&random, group, Plaintext::parse(&computation.files[0])?.0[0]);
        let mut multipliers = coins.multipliers().map(|limbs| Big::from_digits(limbs, Order::Lsf));
        let mut combine = |list: &[Big]| list.iter().zip(&mut multipliers).fold(Big::new(), |sum, (x, b)| sum + x * &b);
        let sum = match variant {
            Variant::Cmnt => {
                let (u, v) = elements.split_at(group.elements);
                u.iter().fold(Big::new(), |sum, u| sum + u * &combine(v))
            }
            Variant::Cnt => combine(&elements),
        };
        let ciphertext = (sum + Big::from_digits(&coins.noise, Order::Lsf) + &offset) % &modulus;
        let mut bytes = vec![0u8; size_for(group.modulus_bits)];
        ciphertext.write_digits(&mut bytes, Order::Lsf);
        Ok(Ciphertext { origin, integers: &bytes }.write()?)
    }))
}
