//! Ciphertexts and function keys, held as the files that the appliance reads.

use std::fmt;

use scotopic_protocol::file::{self, is_binary};
use scotopic_protocol::{CiphertextView, Header, KeyView, Kind, Policy};
use zeroize::Zeroizing;

use super::{Function, json};
use crate::ark::{Engine, Point};
use crate::{Curve, Error};

/// Either of the files that have a JSON form.
#[derive(Clone, Debug)]
pub enum File {
    Ciphertext(Ciphertext),
    FunctionKey(FunctionKey),
}

impl File {
    /// Reads a binary file or JSON, and finds out which kind it holds.
    pub fn read(bytes: &[u8]) -> Result<File, Error> {
        match if is_binary(bytes) { file::peek(bytes)?.0 } else { json::kind(bytes)? } {
            Kind::Ciphertext => Ciphertext::from_bytes(bytes.to_vec()).map(File::Ciphertext),
            Kind::FunctionKey => FunctionKey::from_bytes(bytes.to_vec()).map(File::FunctionKey),
            other => Err(Error::Text(format!("expected a ciphertext or a function key, but this is a {other} file"))),
        }
    }
}

/// A ciphertext of sound structure, on a built-in curve. Its points are checked by whoever computes with them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ciphertext(Vec<u8>);

impl Ciphertext {
    /// Reads a binary file or JSON.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Ciphertext, Error> {
        if !is_binary(&bytes) {
            return json::read_ciphertext(&bytes).map(Ciphertext);
        }
        Curve::of(CiphertextView::parse(&bytes)?.header())?;
        Ok(Ciphertext(bytes))
    }

    /// The binary file.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn to_json(&self) -> String {
        json::write_ciphertext(self.view())
    }

    pub fn view(&self) -> CiphertextView<'_> {
        CiphertextView::parse(&self.0).expect("it was checked when made")
    }

    /// `a[k][i]` is point k of coordinate i.
    pub(super) fn from_points<E: Engine>(
        header: Header<'_>,
        g1_gamma: E::G1Affine,
        a: &[Vec<E::G1Affine>; 2],
        b: &[Vec<E::G2Affine>; 2],
    ) -> Result<Ciphertext, Error> {
        fn encode<P: Point>([first, second]: &[Vec<P>; 2]) -> Vec<[Vec<u8>; 2]> {
            let pairs = first.iter().zip(second);
            pairs.map(|(p, q)| [p.encode(), q.encode()]).collect()
        }
        json::binary_ciphertext(header, &g1_gamma.encode(), &encode(a), &encode(b)).map(Ciphertext)
    }
}

/// A function key of sound structure, on a built-in curve. The appliance checks its point.
#[derive(Clone)]
pub struct FunctionKey(Zeroizing<Vec<u8>>);

impl FunctionKey {
    /// Reads a binary file or JSON.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<FunctionKey, Error> {
        let bytes = Zeroizing::new(bytes);
        if !is_binary(&bytes) {
            return Ok(FunctionKey(json::read_key(&bytes)?.into()));
        }
        Curve::of(KeyView::parse(&bytes)?.header())?;
        Ok(FunctionKey(bytes))
    }

    /// The binary file.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn to_json(&self) -> String {
        json::write_key(self.view())
    }

    /// Whether its result bound may have come from F, and so may show the sum of the weights' magnitudes.
    pub fn bound_shows_weights(&self) -> bool {
        let Policy { weight_bound, constant_time, .. } = self.view().policy();
        weight_bound.is_none() && !constant_time
    }

    /// The same key with the constant-time policy, under which its bounds are public. One whose result bound
    /// [shows its weights](Self::bound_shows_weights) is refused.
    pub fn to_constant_time(&self) -> Result<FunctionKey, Error> {
        self.to_constant_time_within(None)
    }

    /// As [`Self::to_constant_time`], with another result bound if one is given.
    pub fn to_constant_time_within(&self, result_bound: Option<u64>) -> Result<FunctionKey, Error> {
        if result_bound.is_none() && self.bound_shows_weights() {
            return Err(Error::DerivedBound);
        }
        let view = self.view();
        let result_bound = result_bound.unwrap_or(view.result_bound());
        let policy = Policy { result_bound, constant_time: true, ..view.policy() };
        Ok(FunctionKey(Function::of(&view).write_key(view.header(), policy, view.point())?.into()))
    }

    pub fn view(&self) -> KeyView<'_> {
        KeyView::parse(&self.0).expect("it was checked when made")
    }
}

impl fmt::Debug for FunctionKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FunctionKey").field("header", &self.view().header()).finish_non_exhaustive()
    }
}
