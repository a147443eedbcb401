//! An accelerator in this process, without the HTTP API.

use scotopic_appliance::fabric::Fabric;
use scotopic_appliance::table::MAX_FINGERPRINT_BITS;
use scotopic_appliance::{Accelerator, FunctionKey, Projection, Timing, schemes};
use scotopic_compute::budget::Budget;
use scotopic_compute::{Cores, Options, Pending, Request, Running};
use scotopic_protocol::{CiphertextView, Counts, PairsView, named};
use scotopic_schemes::Curve;
use scotopic_schemes::qf::{Ciphertext, KeySet};
use scotopic_store::Random;

use crate::{Computation, Cost, Device, Error};

/// The caller installs a table before a task that decrypts.
pub struct Local<F> {
    pub accelerator: Accelerator<F>,
    multiplier_slots: fn(&F) -> u64,
    projection: Option<Projection>,
    keys: Vec<FunctionKey>,
}

impl<F: Fabric> Local<F> {
    /// `multiplier_slots` reads the fabric's running total.
    pub fn new(accelerator: Accelerator<F>, multiplier_slots: fn(&F) -> u64) -> Self {
        Local { accelerator, multiplier_slots, projection: None, keys: Vec::new() }
    }

    pub fn keys(&self) -> &[FunctionKey] {
        &self.keys
    }

    /// Runs every slice of a scheme's operation.
    fn finish<T>(&mut self, start: impl FnOnce(Cores) -> Pending<T>) -> Result<(T, Cost), Error> {
        let (geometry, random) = (self.accelerator.fabric().geometry(), Random::new(&rand::random::<[u8; 32]>()));
        let mut running = Running::new(geometry, random, Budget::new(usize::MAX), start);
        self.counted(|accelerator, _, _| {
            loop {
                if let Some(result) = accelerator.advance(&mut running).transpose() {
                    return result;
                }
            }
        })
    }

    fn counted<T, E>(
        &mut self,
        work: impl FnOnce(&mut Accelerator<F>, Option<&Projection>, &[&FunctionKey]) -> Result<T, E>,
    ) -> Result<(T, Cost), Error>
    where
        Error: From<E>,
    {
        let (counts, slots) = (self.accelerator.counts(), (self.multiplier_slots)(self.accelerator.fabric()));
        let result = work(&mut self.accelerator, self.projection.as_ref(), &self.keys.iter().collect::<Vec<_>>())?;
        let multiplier_slots = Some((self.multiplier_slots)(self.accelerator.fabric()) - slots);
        Ok((result, Cost { multiplier_slots, ..Cost::of(self.accelerator.counts() - counts) }))
    }
}

impl<F: Fabric> Device for Local<F> {
    fn engine(&self) -> &str {
        F::ENGINE
    }

    fn load_keys(&mut self, set: &KeySet) -> Result<Counts, Error> {
        let (keys, cost) = self.counted(|accelerator, _, _| {
            set.keys.iter().map(|key| accelerator.load_key(&key.view())).collect::<Result<_, _>>()
        })?;
        self.keys = keys;
        self.projection =
            set.projection.as_ref().map(|file| self.accelerator.load_projection(&file.view())).transpose()?;
        Ok(cost.counts)
    }

    fn unload_keys(&mut self) -> Result<(), Error> {
        (self.projection, self.keys) = (None, Vec::new());
        Ok(())
    }

    fn decrypt(&mut self, ciphertext: &Ciphertext) -> Result<(Vec<i64>, Cost), Error> {
        self.counted(|accelerator, projection, keys| {
            let timing = if keys.iter().any(|key| key.constant_time()) { Timing::Constant } else { Timing::Variable };
            let projected =
                projection.map(|projection| accelerator.project(projection, &ciphertext.view(), timing)).transpose()?;
            let view = projected.as_ref().map_or(Ok(ciphertext.view()), |file| CiphertextView::parse(file))?;
            if timing == Timing::Variable {
                return accelerator.decrypt(keys, &view);
            }
            // One that is not found goes missing, so the list is not the expected one.
            let results = accelerator.decrypt_constant_time(keys, &view)?.results;
            Ok(results.iter().filter(|result| result.found).map(|result| result.value).collect())
        })
    }

    fn pairings(&mut self, file: &[u8]) -> Result<(Vec<Vec<u8>>, Cost), Error> {
        let pairs = PairsView::parse(file)?;
        let (bytes, cost) = self.counted(|accelerator, _, _| accelerator.pairings(&pairs))?;
        Ok((bytes.chunks(pairs.header().gt_bytes()).map(Vec::from).collect(), cost))
    }

    fn compute(&mut self, request: &Computation) -> Result<(Vec<u8>, Cost, Counts), Error> {
        let route = schemes::route(request.route).ok_or_else(|| Error::NotServed(request.route.into()))?;
        let (mut key, mut loading) = (None, Counts::ZERO);
        if let Some(file) = &request.key {
            let name = named::header(file)?.map_or("", |header| header.curve);
            let kind = schemes::key_kind(name).ok_or_else(|| Error::NotServed(name.into()))?;
            let (loaded, cost) = self.finish(|cores| (kind.load)(cores, file.clone().into()))?;
            (key, loading) = (Some(loaded.into()), cost.counts);
        }
        let options = Options(request.options.iter().map(|&(name, value)| (name, value.into())).collect());
        let body = request.files.concat().into();
        let (reply, cost) = self.finish(|cores| (route.run)(cores, Request { key, options, body }))?;
        Ok((reply, cost, loading))
    }

    fn build_table(&mut self, bits: u32) -> Result<Cost, Error> {
        let curve = Curve::default().name();
        Ok(self.counted(|accelerator, _, _| accelerator.build_table(curve, bits, MAX_FINGERPRINT_BITS))?.1)
    }
}
