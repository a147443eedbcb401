//! Pairings, and the packs that can compute them.

use scotopic_protocol::PairsView;
use scotopic_protocol::api::{self, CheckReply, PackInfo};
use ureq::http::Method;

use crate::{Client, Error, Pairings, flagged, member};

impl Client {
    /// A client whose pairings and product checks run on this loaded pack.
    pub fn with_pack(&self, name: &str) -> Result<Client, Error> {
        api::check_name(name)?;
        Ok(Client { pack: Some(name.into()), ..self.clone() })
    }

    fn on_pack(&self, path: &str) -> String {
        self.pack.as_ref().map_or(path.into(), |pack| format!("{path}?pack={pack}"))
    }

    /// Computes each pairing of a pairs file.
    pub fn pairings(&self, pairs: &[u8]) -> Result<Pairings, Error> {
        let path = flagged(self.on_pack("/v1/pairings"), "timeline", self.timeline);
        let reply: api::PairingsReply = self.http.send(Method::POST, &path, pairs)?;
        let pairs = PairsView::parse(pairs)?;
        let element = |text: &String| hex::decode(text).ok().filter(|bytes| bytes.len() == pairs.header().gt_bytes());
        Ok(Pairings {
            results: self.results(&reply.results, pairs.count(), element)?,
            timeline: reply.timeline,
            stats: reply.stats,
            network_instructions: reply.network_instructions,
        })
    }

    /// Tells whether the product of a pairs file's pairings is one.
    pub fn check_product(&self, pairs: &[u8]) -> Result<CheckReply, Error> {
        self.http.send(Method::POST, &self.on_pack("/v1/pairings/check"), pairs)
    }

    /// The loaded microcode packs.
    pub fn packs(&self) -> Result<Vec<PackInfo>, Error> {
        Ok(self.http.get::<api::PackList>("/v1/packs")?.packs)
    }

    /// Has the appliance check a pack's file, and store it.
    pub fn put_pack(&self, name: &str, pack: &[u8]) -> Result<PackInfo, Error> {
        self.http.send(Method::PUT, &member("packs", name)?, pack)
    }

    /// Built-in microcode has no name here, and cannot be deleted.
    pub fn delete_pack(&self, name: &str) -> Result<(), Error> {
        self.http.delete(&member("packs", name)?)
    }
}
