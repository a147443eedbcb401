//! Paillier's routes, on residues. Each splits a long array over several requests.

use num_bigint::{BigInt, BigUint};
use num_traits::Signed;
use scotopic_paillier::files::Content;
use scotopic_paillier::limits::{MAX_SCALARS, MAX_VALUES};
use scotopic_paillier::routes as paths;
use scotopic_protocol::remote::Key;

use crate::error::require;
use crate::{Appliance, Error, wire};

/// One of a request's arrays. One of a single value stands for that value everywhere.
#[derive(Clone, Copy)]
pub enum Operand<'a> {
    Residues(Content, &'a [BigUint]),
    Scalars(&'a [BigInt]),
}

impl Operand<'_> {
    fn count(self) -> usize {
        match self {
            Operand::Residues(_, values) => values.len(),
            Operand::Scalars(values) => values.len(),
        }
    }
}

/// A route, with all that its requests share.
#[derive(Clone, Copy)]
pub struct Route<'a> {
    pub appliance: &'a dyn Appliance,
    pub path: &'static str,
    pub key: Option<Key<'a>>,
    pub rerandomise: bool,
    pub modulus: &'a BigUint,
    pub gives: Content,
}

impl<'a> Route<'a> {
    /// One that takes no key and gives ciphertexts.
    pub fn new(appliance: &'a dyn Appliance, path: &'static str, modulus: &'a BigUint) -> Route<'a> {
        Route { appliance, path, key: None, rerandomise: false, modulus, gives: Content::Ciphertexts }
    }

    fn call(self, files: &[&[u8]], count: usize) -> Result<Vec<BigUint>, Error> {
        let options: &[_] = if self.rerandomise { &[("rerandomise", "true")] } else { &[] };
        let (modulus, values) =
            wire::read_residues(&self.appliance.call(self.path, self.key, options, files)?, self.gives)?;
        require!(modulus == *self.modulus && values.len() == count, "the appliance's reply does not fit the request");
        Ok(values)
    }

    /// Value by value.
    pub fn each(self, operands: &[Operand]) -> Result<Vec<BigUint>, Error> {
        let count = operands.iter().map(|operand| operand.count()).max().unwrap_or(0);
        for own in operands.iter().map(|operand| operand.count()) {
            require!(own == count || own == 1, "one operand has {own} values, and the other {count}");
        }
        let mut results = Vec::with_capacity(count);
        for start in (0..count).step_by(MAX_VALUES) {
            let end = count.min(start + MAX_VALUES);
            let file = |&operand: &Operand| {
                let part = if operand.count() == 1 { 0..1 } else { start..end };
                match operand {
                    Operand::Residues(content, values) => wire::residues(content, self.modulus, &values[part]),
                    Operand::Scalars(values) => wire::scalars(&values[part], wire::bits(values), is_signed(values)),
                }
            };
            let files = operands.iter().map(file).collect::<Result<Vec<_>, _>>()?;
            results.extend(self.call(&Vec::from_iter(files.iter().map(|file| &file[..])), end - start)?);
        }
        Ok(results)
    }

    /// For `paillier/dot`: one result for each row of `weights`, which has as many as there are ciphertexts.
    pub fn dot(self, ciphertexts: &[BigUint], weights: &[BigInt]) -> Result<Vec<BigUint>, Error> {
        let (bits, signed) = (wire::bits(weights), is_signed(weights));
        let rows: Vec<_> = weights.chunks(ciphertexts.len().max(1)).collect();
        require!(rows.last().is_some_and(|row| row.len() == ciphertexts.len()), "the weights are not whole rows");
        let mut totals = Vec::new();
        for (start, part) in (0..).step_by(MAX_VALUES).zip(ciphertexts.chunks(MAX_VALUES)) {
            // A fresh factor in one term makes the whole sum fresh.
            let route = Route { rerandomise: self.rerandomise && start == 0, ..self };
            let (file, mut sums) = (wire::residues(Content::Ciphertexts, self.modulus, part)?, Vec::new());
            for rows in rows.chunks(MAX_VALUES.min(MAX_SCALARS / part.len())) {
                let weights: Vec<_> = rows.iter().flat_map(|row| &row[start..][..part.len()]).cloned().collect();
                sums.extend(route.call(&[&file, &wire::scalars(&weights, bits, signed)?], rows.len())?);
            }
            if start > 0 {
                let terms = [&totals, &sums].map(|terms| Operand::Residues(Content::Ciphertexts, terms));
                sums = Route { path: paths::ADD, ..route }.each(&terms)?;
            }
            totals = sums;
        }
        Ok(totals)
    }
}

fn is_signed(values: &[BigInt]) -> bool {
    values.iter().any(Signed::is_negative)
}
