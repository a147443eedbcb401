//! The routes that take files and answer with one.

use scotopic_protocol::api::{self, Costs, KeyInfo};
use scotopic_protocol::remote::{Appliance, Failure};
use ureq::http::Method;
use zeroize::Zeroizing;

use crate::transport::Repeat;
use crate::{Client, Error, Key};

/// The reply of a scheme's route.
pub struct Computed {
    /// It may hold plaintexts.
    pub file: Zeroizing<Vec<u8>>,
    /// What the request cost the appliance.
    pub costs: Costs,
}

impl Client {
    /// Posts files to a route such as `paillier/add`. An option's name and value are plain words or numbers.
    pub fn compute(
        &self,
        route: &str,
        key: Option<Key<'_>>,
        options: &[(&str, &str)],
        files: &[&[u8]],
    ) -> Result<Computed, Error> {
        let (name, brought) = match key {
            Some(Key::Stored(name)) => (Some(api::check_name(name).map(|()| name)?), None),
            Some(Key::File(file)) => (Some(api::INLINE_KEY), Some(crate::withheld::own_key(file)?)),
            None => (None, None),
        };
        route
            .split('/')
            .chain(options.iter().flat_map(|&(name, value)| [name, value]))
            .try_for_each(api::check_name)?;
        let parameters = name.map(|name| ("key", name)).into_iter().chain(options.iter().copied());
        let query: Vec<_> = parameters.map(|(name, value)| format!("{name}={value}")).collect();
        let path = format!("/v1/{route}{}{}", if query.is_empty() { "" } else { "?" }, query.join("&"));
        let body = Zeroizing::new([brought.as_slice(), files].concat().concat());
        let (mut answer, _) = self.http.answer(Method::POST, &path, &body, Repeat::Freely)?;
        let costs = answer.costs.take().unwrap_or_default();
        Ok(Computed { file: self.http.success(answer)?.into(), costs: self.http.parse(&costs)? })
    }
}

impl Appliance for Client {
    fn call(
        &self,
        route: &str,
        key: Option<Key>,
        options: &[(&str, &str)],
        files: &[&[u8]],
    ) -> Result<Zeroizing<Vec<u8>>, Failure> {
        Ok(self.compute(route, key, options, files)?.file)
    }

    fn stored_keys(&self) -> Result<Vec<KeyInfo>, Failure> {
        Ok(self.keys()?)
    }
}
