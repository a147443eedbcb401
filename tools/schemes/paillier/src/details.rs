//! What an appliance says of a stored key.

use std::collections::BTreeMap;
use std::str::FromStr;

use crate::error::{invalid, require};
use crate::{Appliance, Error};

pub(crate) struct Details(BTreeMap<String, String>);

impl Details {
    pub fn of(appliance: &dyn Appliance, name: &str, kind: &str) -> Result<Details, Error> {
        let info = appliance.stored_keys()?.into_iter().find(|info| info.name == name);
        let unknown =
            || invalid(format!("there is no file {name:?}, nor such a stored key that this credential may use"));
        let info = info.ok_or_else(unknown)?;
        require!(info.kind == kind, "the stored key {name:?} is a {}, not a {kind}", info.kind.escape_debug());
        Ok(Details(info.details))
    }

    pub fn get<T: FromStr>(&self, name: &str) -> Result<T, Error> {
        let value = self.0.get(name).and_then(|text| text.parse().ok());
        value.ok_or_else(|| invalid(format!("the appliance does not give the stored key's {name}")))
    }
}
