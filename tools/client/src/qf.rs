//! Decrypting quadratic functions, with keys and with sets of them.

use scotopic_protocol::api::{self, SetInfo, SetPolicy, SetReply};
use scotopic_protocol::limits::MAX_KEYS;
use scotopic_protocol::within;
use ureq::http::Method;
use zeroize::Zeroizing;

use crate::transport::Repeat;
use crate::{Batch, Client, Decryption, Error, Key, Revealed, flagged, member};

impl Client {
    /// Decrypts a ciphertext file with each key.
    pub fn decrypt(&self, keys: &[Key<'_>], ciphertext: &[u8]) -> Result<Decryption, Error> {
        self.try_decrypt(keys, ciphertext)?.complete()
    }

    /// As [`Client::decrypt`]. In constant time, a key that gives no result does not fail the call.
    pub fn try_decrypt(&self, keys: &[Key<'_>], ciphertext: &[u8]) -> Result<Decryption<Option<i64>>, Error> {
        within("the number of keys", keys.len(), 1, MAX_KEYS)?;
        let (mut names, mut files) = (Vec::new(), Vec::new());
        for key in keys {
            match *key {
                Key::Stored(name) => names.push(api::check_name(name).map(|()| name)?),
                Key::File(key) => {
                    names.push(api::INLINE_KEY);
                    files.push(crate::withheld::own_key(key)?);
                }
            }
        }
        files.push(ciphertext);
        let body = self.post_decryption(&format!("keys={}", names.join(",")), &Zeroizing::new(files.concat()))?;
        self.decryption(self.http.parse(&body)?, keys.len())
    }

    /// The stored sets of keys.
    pub fn sets(&self) -> Result<Vec<SetInfo>, Error> {
        Ok(self.http.get::<api::SetList>("/v1/sets")?.sets)
    }

    /// Stores function key files as a set, with its whole quota unspent. A projection's file may come first.
    pub fn put_set(&self, name: &str, keys: &[&[u8]], policy: SetPolicy) -> Result<SetReply, Error> {
        let quota = policy.quota.map(|quota| format!("&quota={quota}")).unwrap_or_default();
        let path = format!("{}?output={}{quota}", member("sets", name)?, policy.output.name());
        self.http.send(Method::PUT, &path, &Zeroizing::new(keys.concat()))
    }

    /// Its keys and its count of requests go with it.
    pub fn delete_set(&self, name: &str) -> Result<(), Error> {
        self.http.delete(&member("sets", name)?)
    }

    /// Decrypts a ciphertext file with a stored set.
    pub fn decrypt_set(&self, name: &str, ciphertext: &[u8]) -> Result<Revealed, Error> {
        api::check_name(name)?;
        let body = self.post_decryption(&format!("set={name}"), ciphertext)?;
        if let Ok(api::LabelReply { label }) = serde_json::from_slice(&body) {
            return Ok(Revealed::Label(label));
        }
        let reply: api::DecryptReply = self.http.parse(&body)?;
        let count = reply.results.len();
        Ok(Revealed::Scores(self.decryption(reply, count)?.into()))
    }

    /// As [`Client::decrypt_set`], for up to 1,024 ciphertext files in 8 MiB. Each counts against the quota.
    pub fn decrypt_batch(&self, name: &str, ciphertexts: &[&[u8]]) -> Result<Batch, Error> {
        api::check_name(name)?;
        let path = flagged(format!("/v1/qf/decrypt-batch?set={name}"), "constant_time", self.constant_time);
        let body = self.http.call(Method::POST, &path, &ciphertexts.concat(), Repeat::Freely)?;
        let api::BatchReply { results, labels, unranked } = self.http.parse(&body)?;
        let integers = |row: &Vec<Option<String>>| row.iter().map(integer).collect();
        match labels {
            Some(labels) => self.results(&labels, ciphertexts.len(), |&label| Some(label)).map(Batch::Labels),
            None => Ok(Batch::Scores {
                rows: self.results(&results.unwrap_or_default(), ciphertexts.len(), integers)?,
                unranked,
            }),
        }
    }

    fn post_decryption(&self, query: &str, body: &[u8]) -> Result<Vec<u8>, Error> {
        let path = flagged(format!("/v1/qf/decrypt?{query}"), "constant_time", self.constant_time);
        self.http.call(Method::POST, &flagged(path, "timeline", self.timeline), body, Repeat::Freely)
    }

    fn decryption(&self, reply: api::DecryptReply, keys: usize) -> Result<Decryption<Option<i64>>, Error> {
        if self.constant_time && reply.hold.is_none() {
            return Err(self.http.unexpected("it did not run in constant time".into()));
        }
        Ok(Decryption {
            results: self.results(&reply.results, keys, integer)?,
            unranked: reply.unranked,
            hold: reply.hold,
            timeline: reply.timeline,
            stats: reply.stats,
            setup: reply.setup,
            network_instructions: reply.network_instructions,
        })
    }
}

fn integer(text: &Option<String>) -> Option<Option<i64>> {
    text.as_deref().map(str::parse).transpose().ok()
}
