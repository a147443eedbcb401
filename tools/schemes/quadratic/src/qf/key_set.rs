//! Keys that run together, and the file that holds them.

use std::sync::LazyLock;

use scotopic_protocol::api::UNRANKED;
use scotopic_protocol::limits::MAX_KEYS;
use scotopic_protocol::{Header, Kind, SetupId, file, named, within};
use zeroize::Zeroizing;

use super::{Function, FunctionKey, Projection};
use crate::Error;

/// What an appliance stores as a set. Its file is the projection's, if there is one, then each key's, and any mark.
#[derive(Clone, Debug, Default)]
pub struct KeySet {
    pub projection: Option<Projection>,
    pub keys: Vec<FunctionKey>,
    /// Whether its largest result is not its answer, as with votes or a regression. It then gives no label.
    pub is_unranked: bool,
}

static MARK: LazyLock<Vec<u8>> = LazyLock::new(|| named::write(UNRANKED, SetupId::UNKNOWN, &[]).expect("it is small"));

impl KeySet {
    pub fn from_bytes(bytes: &[u8]) -> Result<KeySet, Error> {
        let mut set = KeySet::default();
        set.add(bytes)?;
        within("the number of keys", set.keys.len(), 1, MAX_KEYS)?;
        Ok(set)
    }

    /// Adds a key in JSON, or binary files that follow each other.
    pub fn add(&mut self, mut bytes: &[u8]) -> Result<(), Error> {
        while !bytes.is_empty() {
            let (kind, file, rest) =
                if file::is_binary(bytes) { file::split(bytes)? } else { (Kind::FunctionKey, bytes, &[][..]) };
            match kind {
                Kind::Projection if self.projection.is_none() => {
                    self.projection = Some(Projection::from_bytes(file.into())?)
                }
                Kind::Projection => return Err(Error::Text("a set has at most one projection".into())),
                _ if file == *MARK => self.is_unranked = true,
                _ => self.keys.push(FunctionKey::from_bytes(file.into())?),
            }
            bytes = rest;
        }
        Ok(())
    }

    pub fn files(&self) -> Vec<&[u8]> {
        let keys = self.keys.iter().map(FunctionKey::as_bytes).chain(self.is_unranked.then_some(&MARK[..]));
        self.projection.iter().map(Projection::as_bytes).chain(keys).collect()
    }

    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        self.files().concat().into()
    }

    /// That of the ciphertexts that it takes, unless it is empty.
    pub fn header(&self) -> Option<Header<'_>> {
        let of_keys = || self.keys.first().map(|key| key.view().header());
        self.projection.as_ref().map(|projection| projection.view().header).or_else(of_keys)
    }

    /// The same, with the constant-time policy on every part.
    pub fn to_constant_time(&self) -> Result<KeySet, Error> {
        self.to_constant_time_within(None)
    }

    /// See [`FunctionKey::to_constant_time_within`].
    pub fn to_constant_time_within(&self, result_bound: Option<u64>) -> Result<KeySet, Error> {
        Ok(KeySet {
            projection: self.projection.as_ref().map(Projection::to_constant_time).transpose()?,
            keys: self.keys.iter().map(|key| key.to_constant_time_within(result_bound)).collect::<Result<_, _>>()?,
            is_unranked: self.is_unranked,
        })
    }

    /// What a set that gives only a label needs: constant time, and a choice. A single key's sign makes the choice, as
    /// a model's single score does, so the key of zero is put before it.
    pub fn for_label(&self, result_bound: Option<u64>) -> Result<KeySet, Error> {
        if self.is_unranked {
            let fault =
                "this model's answer is a value, or a vote among pairs of classes, so its set must reveal scores";
            return Err(Error::Text(fault.into()));
        }
        let mut set = self.to_constant_time_within(result_bound)?;
        if let [only] = &set.keys[..] {
            let view = only.view();
            let zero = Function::diagonal(&vec![0; view.n()])?;
            let file = zero.write_key(view.header(), view.policy(), &vec![0; view.point().len()])?;
            set.keys.insert(0, FunctionKey::from_bytes(file)?);
        }
        Ok(set)
    }

    /// See [`exposure`](super::exposure).
    pub fn exposure(&self) -> Option<String> {
        let functions: Vec<_> = self.keys.iter().map(|key| Function::of(&key.view())).collect();
        let inputs = self.projection.as_ref().map_or(usize::MAX, |projection| projection.view().shape.columns);
        super::exposure(&functions, inputs)
    }
}
