//! A request as its handler sees it.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::any::Any;
use core::future::poll_fn;
use core::task::Poll;

use scotopic_http::{Parameters, Share, Status};
use scotopic_protocol::admin::Settings;

use crate::{Bytes, Collection, Cores, Entry, Error, Inflow, Key, Object};

/// What the appliance does for one request, whose caller has been let in.
pub trait Appliance: Any {
    /// The request ends with a refusal if this object is replaced or deleted while it runs.
    fn get(&self, collection: &'static Collection, name: &str) -> Result<Rc<dyn Any>, Error>;

    /// As [`get`](Self::get), for a stored key that must be of this kind.
    fn key(&self, name: &str, kind: &str) -> Result<Rc<Key>, Error>;

    /// By name: those that a client has been granted, or for another role all.
    fn list(&self, collection: &Collection) -> Result<Vec<Rc<dyn Any>>, Error>;

    /// Stores an object with its file and state, and logs that with `subject`. Says whether it replaced one.
    fn put(
        &self,
        collection: &'static Collection,
        name: &str,
        contents: [&[u8]; 2],
        object: Object,
        subject: &str,
    ) -> Result<bool, Error>;

    fn delete(&self, collection: &Collection, name: &str) -> Result<(), Error>;

    /// Puts an object's new state on the card, with no entry in the log.
    fn put_state(&self, collection: &Collection, name: &str, state: &[u8]) -> Result<(), Error>;

    /// Records an act that has been done, even in a full log.
    fn log(&self, action: &str, subject: &str) -> Result<(), Error>;

    fn settings(&self) -> Result<Settings, Error>;

    fn allows_insecure(&self) -> bool;

    /// Work that takes much memory runs one at a time, for as long as it holds this.
    fn take_sole_turn(&self) -> Result<Share, Error>;

    /// What has arrived of a streamed body since the last call, or `None` after its end.
    fn poll_body(&self) -> Poll<Option<Vec<u8>>>;
}

pub struct Call {
    pub appliance: Rc<dyn Appliance>,
    pub cores: Cores,
    /// Those of the query, and the one in the path.
    pub parameters: Parameters,
    /// Empty if it is streamed or arriving.
    pub body: Bytes,
    /// An [arriving](crate::Body::Arriving) body.
    pub inflow: Rc<Inflow>,
    pub body_bytes: u64,
}

fn downcast<T: Any>(value: Rc<dyn Any>) -> Result<Rc<T>, Error> {
    value.downcast().map_err(|_| Error::malformed("the stored object is of another kind"))
}

impl Call {
    /// The `{name}` in the path.
    pub fn name(&self) -> &str {
        self.parameters.get("name").unwrap_or_default()
    }

    /// The next part of a streamed body.
    pub async fn next_piece(&self) -> Option<Vec<u8>> {
        poll_fn(|_| self.appliance.poll_body()).await
    }

    /// As [`Appliance::get`].
    pub fn get<T: Any>(&self, collection: &'static Collection, name: &str) -> Result<Rc<T>, Error> {
        downcast(self.appliance.get(collection, name)?)
    }

    /// As [`Appliance::list`].
    pub fn list<T: Any>(&self, collection: &Collection) -> Result<Vec<Rc<T>>, Error> {
        self.appliance.list(collection)?.into_iter().map(downcast).collect()
    }

    /// Loads the body, and stores it under the path's name. Gives the status of the reply too.
    pub async fn put<T: Any>(
        &self,
        collection: &'static Collection,
        state: &[u8],
        subject: &str,
    ) -> Result<(Rc<T>, Status), Error> {
        let (name, allows_insecure) = (self.name(), self.appliance.allows_insecure());
        let entry = Entry { name: name.into(), file: self.body.clone(), state: state.into(), allows_insecure };
        let object = (collection.load)(self.cores.clone(), entry).await?;
        let replaced = self.appliance.put(collection, name, [&self.body, state], object.clone(), subject)?;
        Ok((downcast(object.value)?, Status::stored(replaced)))
    }
}
