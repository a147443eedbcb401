//! Arithmetic modulo an odd number, as a library offers it, and GMP's.

use anyhow::Result;
use rug::Integer as Big;

pub trait Modulus: Sized + 'static {
    /// In the library's own form.
    type Residue: Clone;

    fn new(modulus: &Big) -> Result<Self>;

    /// For a value below the modulus.
    fn enter(&self, value: &Big) -> Self::Residue;

    fn leave(&self, residue: &Self::Residue) -> Big;

    fn multiply(&self, a: &mut Self::Residue, b: &Self::Residue);

    fn square(&self, a: &mut Self::Residue);

    /// In constant time, for a base below the modulus.
    fn secret_power(&self, base: &Big, exponent: &Big) -> Big;

    fn one(&self) -> Self::Residue {
        self.enter(&Big::from(1))
    }

    fn product(&self, a: &Self::Residue, b: &Self::Residue) -> Self::Residue {
        let mut product = a.clone();
        self.multiply(&mut product, b);
        product
    }

    /// The first `count` powers, from the zeroth.
    fn powers(&self, base: &Self::Residue, count: usize) -> Vec<Self::Residue> {
        let mut powers = vec![self.one(), base.clone()];
        (2..count).for_each(|next| powers.push(self.product(&powers[next - 1], base)));
        powers
    }
}

pub struct Gmp(Big);

impl Modulus for Gmp {
    type Residue = Big;

    fn new(modulus: &Big) -> Result<Gmp> {
        Ok(Gmp(modulus.clone()))
    }

    fn enter(&self, value: &Big) -> Big {
        value.clone()
    }

    fn leave(&self, residue: &Big) -> Big {
        residue.clone()
    }

    fn multiply(&self, a: &mut Big, b: &Big) {
        *a *= b;
        *a %= &self.0;
    }

    fn square(&self, a: &mut Big) {
        a.square_mut();
        *a %= &self.0;
    }

    fn secret_power(&self, base: &Big, exponent: &Big) -> Big {
        base.secure_pow_mod_ref(exponent, &self.0).into()
    }
}
