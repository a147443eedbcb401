//! Projection: a ciphertext of x and y becomes one of P x and P y, with no key.

use std::cmp::Reverse;

use ark_ec::CurveGroup;
use rayon::prelude::*;
use scotopic_protocol::{ProjectionView, SetupId, Shape};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use super::matrix::rounded_bound;
use super::setup::Setup;
use super::{Bounds, Ciphertext, MasterKey, Matrix};
use crate::ark::{Engine, Point, decode_pairs, with_engine};
use crate::cores::on_all_cores;
use crate::error::same_dimension;
use crate::{Curve, Error};

const COLUMNS: &str = "the number of the projection's columns";

/// A matrix as a file, for an appliance to apply.
#[derive(Clone)]
pub struct Projection(Zeroizing<Vec<u8>>);

impl Projection {
    /// For ciphertexts of this set-up. Its weight bound is the largest magnitude, rounded up to a power of two.
    pub fn new(curve: Curve, setup: SetupId, matrix: &Matrix, constant_time: bool) -> Result<Projection, Error> {
        let weight_bound = rounded_bound(matrix.weights());
        let (rows, columns, projected) = (matrix.rows().len(), matrix.columns(), projected_id(setup, matrix));
        let shape = Shape { rows, columns, weight_bound, constant_time, projected };
        Ok(Projection(ProjectionView::write(curve.header(setup), shape, matrix.weights())?.into()))
    }

    pub fn from_bytes(bytes: Vec<u8>) -> Result<Projection, Error> {
        let bytes = Zeroizing::new(bytes);
        ProjectionView::parse(&bytes)?;
        Ok(Projection(bytes))
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn view(&self) -> ProjectionView<'_> {
        ProjectionView::parse(&self.0).expect("it was checked when made")
    }

    /// The same, with the constant-time policy.
    pub fn to_constant_time(&self) -> Result<Projection, Error> {
        let ProjectionView { header, shape, weights } = self.view();
        Ok(Projection(ProjectionView::write(header, Shape { constant_time: true, ..shape }, weights.iter())?.into()))
    }
}

/// Shows only what is public.
impl std::fmt::Debug for Projection {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.view().shape.fmt(f)
    }
}

impl MasterKey {
    /// What takes this set-up's ciphertexts to those of [`MasterKey::project`].
    pub fn projection(&self, matrix: &Matrix, constant_time: bool) -> Result<Projection, Error> {
        same_dimension(COLUMNS, self.n(), matrix.columns())?;
        Projection::new(self.setup.curve, self.setup.id, matrix, constant_time)
    }
}

impl Ciphertext {
    /// Checks every point, at zero weight too, and projects.
    pub fn project(&self, matrix: &Matrix) -> Result<Ciphertext, Error> {
        same_dimension(COLUMNS, self.view().n(), matrix.columns())?;
        on_all_cores(|| with_engine!(Curve::of(self.view().header())?, E => self.project_on::<E>(matrix)))
    }

    fn project_on<E: Engine>(&self, matrix: &Matrix) -> Result<Ciphertext, Error> {
        let view = self.view();
        let g1_gamma = Point::decode(view.g1_gamma()).map_err(|fault| fault.at("g1_gamma"))?;
        let (a, b): (Vec<_>, Vec<_>) = view.coordinates().map(|c| (c.a, c.b)).unzip();
        let (a, b) = (decode_pairs("a", &a)?, decode_pairs("b", &b)?);
        let a = a.map(|points| multiply::<E::G1>(matrix, &points));
        let b = b.map(|points| multiply::<E::G2>(matrix, &points));
        let mut header = view.header();
        header.setup = projected_id(header.setup, matrix);
        Ciphertext::from_points::<E>(header, g1_gamma, &a, &b)
    }
}

impl Setup {
    pub(super) fn project(&self, matrix: &Matrix) -> Result<Setup, Error> {
        same_dimension(COLUMNS, self.n(), matrix.columns())?;
        let bounds = matrix.rows().iter().map(|row| weighted(&self.bounds, row.iter().map(|w| w.unsigned_abs())));
        Ok(Setup { curve: self.curve, id: projected_id(self.id, matrix), bounds: bounds.collect() })
    }

    /// As [`Setup::project`], with bounds that hold for every matrix of the same shape and rounded weight bound.
    pub(super) fn project_publicly(&self, matrix: &Matrix) -> Result<Setup, Error> {
        let each = weighted(&self.bounds, std::iter::repeat(rounded_bound(matrix.weights())));
        Ok(Setup { bounds: vec![each; matrix.rows().len()], ..self.project(matrix)? })
    }
}

/// The bounds of a sum of coordinates whose weights have these magnitudes.
fn weighted(bounds: &[Bounds], magnitudes: impl Iterator<Item = u32>) -> Bounds {
    bounds.iter().zip(magnitudes.map(u64::from)).fold(Bounds { x: 0, y: 0 }, |sum, (bounds, magnitude)| Bounds {
        x: sum.x.saturating_add(bounds.x.saturating_mul(magnitude)),
        y: sum.y.saturating_add(bounds.y.saturating_mul(magnitude)),
    })
}

/// Keys and ciphertexts that went through different projections get different ids.
fn projected_id(id: SetupId, matrix: &Matrix) -> SetupId {
    if !id.is_known() {
        return id;
    }
    let mut hash = Sha256::new_with_prefix(b"scotopic qf projection");
    hash.update(id.0);
    hash.update((matrix.columns() as u32).to_le_bytes());
    for weight in matrix.weights() {
        hash.update(weight.to_le_bytes());
    }
    let digest = hash.finalize();
    SetupId(std::array::from_fn(|i| digest[i]))
}

fn multiply<G: CurveGroup>(matrix: &Matrix, points: &[G::Affine]) -> Vec<G::Affine> {
    let rows = matrix.rows().par_iter();
    let sums: Vec<G> = rows.map(|row| weighted_sum(row, points)).collect();
    G::normalize_batch(&sums)
}

/// Summation by parts: one addition for each point, and one short multiplication for each
/// distinct magnitude. Weights are small and repeat, which a general method would not exploit.
fn weighted_sum<G: CurveGroup>(weights: &[i32], points: &[G::Affine]) -> G {
    let mut terms: Vec<_> = weights.iter().zip(points).filter(|t| *t.0 != 0).collect();
    terms.sort_unstable_by_key(|(weight, _)| Reverse(weight.unsigned_abs()));
    let (mut sum, mut heavier) = (G::zero(), G::zero());
    for (i, &(weight, point)) in terms.iter().enumerate() {
        match weight.is_positive() {
            true => heavier += point,
            false => heavier -= point,
        }
        let next = terms.get(i + 1).map_or(0, |term| term.0.unsigned_abs());
        sum += heavier.mul_bigint([u64::from(weight.unsigned_abs() - next)]);
    }
    sum
}
