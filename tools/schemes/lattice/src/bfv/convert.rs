//! Between the library's files and the appliance's.
//!
//! The library writes Protocol Buffers, with a polynomial as packed residues for each modulus, or as a seed. It trusts
//! their lengths and ranges when it reads them, so they are checked here first.

use fhe::proto::bfv as proto;
use fhe_math::rq::traits::TryConvertFrom;
use fhe_math::rq::{Poly, Representation};
use fhe_math::zq::Modulus;
use fhe_traits::Serialize;
use num_bigint::BigUint;
use prost::Message;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scotopic_protocol::SetupId;

use super::{Context, stamp};
use crate::error::foreign;
use crate::{Contents, Error, File, Kind, Label, polynomials};

/// The part that matters of `fhers.rq.Rq`, which the library keeps private.
#[derive(Message)]
struct Packed {
    /// What it was in memory. The file always has coefficients.
    #[prost(int32, tag = "1")]
    representation: i32,
    #[prost(uint32, tag = "2")]
    degree: u32,
    #[prost(bytes = "vec", tag = "3")]
    coefficients: Vec<u8>,
}

/// The representations of a ciphertext's polynomials, and of a key's.
const NTT: i32 = 2;
const NTT_SHOUP: i32 = 3;
const ONLY_LEVEL_ZERO: &str = "it is at a lower level, and only level 0 is taken";

pub(super) fn decode<M: Message + Default>(what: &'static str, bytes: &[u8]) -> Result<M, Error> {
    M::decode(bytes).map_err(|_| foreign(what, "it is not that Protocol Buffers message"))
}

impl Context {
    /// The appliance's file of one of the library's ciphertexts.
    pub fn import_ciphertext(&self, bytes: &[u8]) -> Result<Vec<u8>, Error> {
        const WHAT: &str = "a ciphertext";
        let (label, contents) = self.stamp(WHAT, bytes, Kind::BfvCiphertext)?;
        write(label, contents, self.polynomials(WHAT, &decode(WHAT, bytes)?)?)
    }

    /// The appliance's file of one of the library's relinearisation keys.
    pub fn import_key(&self, bytes: &[u8]) -> Result<Vec<u8>, Error> {
        const WHAT: &str = "a relinearisation key";
        let (label, _) = self.stamp(WHAT, bytes, Kind::BfvRelinearisationKey)?;
        self.switching_key(WHAT, label, &decode::<proto::RelinearizationKey>(WHAT, bytes)?.ksk.unwrap_or_default())
    }

    pub(super) fn switching_key(
        &self,
        what: &'static str,
        label: Label,
        key: &proto::KeySwitchingKey,
    ) -> Result<Vec<u8>, Error> {
        let count = self.parameters.digits();
        if (key.ciphertext_level, key.ksk_level, key.log_base) != (0, 0, 0) {
            return Err(foreign(what, ONLY_LEVEL_ZERO));
        } else if key.c0.len() != count || key.c1.len() != if key.seed.is_empty() { count } else { 0 } {
            return Err(foreign(what, format!("it does not have two polynomials for each of {count} moduli")));
        }
        let written = key.c0.iter().chain(&key.c1).map(|bytes| self.unpack(what, bytes, NTT_SHOUP));
        let mut all: Vec<_> = written.collect::<Result<_, _>>()?;
        if !key.seed.is_empty() {
            let mut seeds = ChaCha8Rng::from_seed(seed(what, &key.seed)?);
            for _ in 0..count {
                let mut seed = [0; 32];
                seeds.fill(&mut seed);
                all.push(self.expand(seed)?);
            }
        }
        write(label, None, all)
    }

    /// The library's file of one of the appliance's ciphertexts.
    pub fn export_ciphertext(&self, bytes: &[u8]) -> Result<Vec<u8>, Error> {
        let file = File::parse(bytes, Kind::BfvCiphertext)?;
        let c = self.pack(&file, Representation::Ntt)?;
        stamp::write(file.label, file.contents, &proto::Ciphertext { c, ..Default::default() }.encode_to_vec())
    }

    /// The library's file of one of the appliance's relinearisation keys.
    pub fn export_key(&self, bytes: &[u8]) -> Result<Vec<u8>, Error> {
        let file = File::parse(bytes, Kind::BfvRelinearisationKey)?;
        let mut c0 = self.pack(&file, Representation::NttShoup)?;
        let c1 = c0.split_off(self.parameters.digits());
        let key = proto::RelinearizationKey { ksk: Some(proto::KeySwitchingKey { c0, c1, ..Default::default() }) };
        stamp::write(file.label, None, &key.encode_to_vec())
    }

    fn pack(&self, file: &File, representation: Representation) -> Result<Vec<Vec<u8>>, Error> {
        let (expected, context) = (self.label(file.label.kind, SetupId::UNKNOWN), self.library.context_at_level(0)?);
        file.label.check_match(&expected, ["this file", "the file of parameters"])?;
        let packed = polynomials::read(file).into_iter().map(|coefficients| {
            let mut polynomial = Poly::try_convert_from(&coefficients[..], context, true, Representation::PowerBasis)?;
            polynomial.change_representation(representation);
            Ok(polynomial.to_bytes())
        });
        packed.collect()
    }

    pub(super) fn polynomials(&self, what: &'static str, ciphertext: &proto::Ciphertext) -> Result<Vec<Poly>, Error> {
        let proto::Ciphertext { c, seed: last, level } = ciphertext;
        let count = c.len() + usize::from(!last.is_empty());
        if *level != 0 {
            return Err(foreign(what, ONLY_LEVEL_ZERO));
        } else if count != 2 {
            return Err(foreign(what, format!("it has {count} polynomials, not 2")));
        }
        let seeded = (!last.is_empty()).then(|| self.expand(seed(what, last)?));
        c.iter().map(|bytes| self.unpack(what, bytes, NTT)).chain(seeded).collect()
    }

    fn unpack(&self, what: &'static str, bytes: &[u8], representation: i32) -> Result<Poly, Error> {
        let (packed, degree): (Packed, _) = (decode(what, bytes)?, self.parameters.degree());
        if packed.representation != representation {
            return Err(foreign(what, "a polynomial has another representation"));
        } else if packed.degree as usize != degree {
            return Err(foreign(what, format!("its degree is {}, not {degree}", packed.degree)));
        }
        let (mut rest, mut residues) = (&packed.coefficients[..], Vec::new());
        let wrong_length = || foreign(what, "its polynomials have the length of other moduli");
        for &factor in self.parameters.factors() {
            let modulus = Modulus::new(factor)?;
            let row = modulus
                .deserialize_vec(rest.split_off(..modulus.serialization_length(degree)).ok_or_else(wrong_length)?);
            if let Some(index) = row.iter().position(|&residue| residue >= factor) {
                return Err(foreign(what, format!("coefficient {index} is not below the modulus {factor}")));
            }
            residues.extend(row);
        }
        if !rest.is_empty() {
            return Err(wrong_length());
        }
        Ok(Poly::try_convert_from(residues, self.library.context_at_level(0)?, true, Representation::PowerBasis)?)
    }

    fn expand(&self, seed: [u8; 32]) -> Result<Poly, Error> {
        let mut polynomial = Poly::random_from_seed(self.library.context_at_level(0)?, Representation::Ntt, seed);
        polynomial.change_representation(Representation::PowerBasis);
        Ok(polynomial)
    }
}

fn write(label: Label, contents: Option<Contents>, all: Vec<Poly>) -> Result<Vec<u8>, Error> {
    let bare = polynomials::write(label, &Vec::from_iter(all.iter().map(Vec::<BigUint>::from)))?;
    Ok(File::parse(&bare, label.kind)?.stating(contents)?)
}

fn seed(what: &'static str, bytes: &[u8]) -> Result<[u8; 32], Error> {
    bytes.try_into().map_err(|_| foreign(what, "its seed is not 32 bytes"))
}
