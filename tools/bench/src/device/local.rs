//! An accelerator in this process, without the HTTP API.

use std::rc::Rc;

use anyhow::{Context, Result};
use scotopic_appliance::schemes::SCHEMES;
use scotopic_compute::fabric::Fabric;
use scotopic_compute::{Accelerator, Cores, Inflow, Request};
use scotopic_protocol::api::Output;
use scotopic_protocol::{Counts, PairsView};
use scotopic_quadratic::table::{MAX_FINGERPRINT_BITS, Table};
use scotopic_quadratic::{self as quadratic, FunctionKey, Operand, Projection, Solver, Timing};
use scotopic_schemes::Curve;
use scotopic_schemes::qf::{Ciphertext, KeySet};

use crate::inputs::revealed;
use crate::{Computation, Cost, Device};

pub struct Local<F> {
    accelerator: Accelerator,
    timeline: Vec<Counts>,
    multiplier_slots: fn(&F) -> u64,
    projection: Option<Projection>,
    keys: Vec<FunctionKey>,
    output: Output,
}

impl<F: Fabric> Local<F> {
    /// `multiplier_slots` reads the fabric's running total.
    pub fn new(fabric: F, packs: &[&[u8]], multiplier_slots: fn(&F) -> u64) -> Result<Self> {
        let accelerator = Accelerator::new(fabric);
        quadratic::start(&accelerator, packs)?;
        Ok(Local {
            accelerator,
            timeline: Vec::new(),
            multiplier_slots,
            projection: None,
            keys: Vec::new(),
            output: Output::Scores,
        })
    }

    pub fn fabric<T>(&self, look: impl FnOnce(&mut F) -> T) -> T {
        self.accelerator.inspect(look).expect("it was made from such a fabric")
    }

    pub fn keys(&self) -> &[FunctionKey] {
        &self.keys
    }

    pub fn install_table(&mut self, table: Table) -> Result<()> {
        self.run(async |cores, _| Ok(quadratic::install_table(cores, table)?)).map(drop)
    }

    /// Of the first curve that has a table.
    pub fn solver(&self) -> Result<Option<Rc<Solver>>> {
        Ok(quadratic::tables(&Cores::alone(&self.accelerator, b""))?.into_iter().next())
    }

    fn run<T>(&mut self, work: impl AsyncFnOnce(&Cores, &Self) -> Result<T>) -> Result<(T, Cost)> {
        let cores = Cores::alone(&self.accelerator, &rand::random::<[u8; 32]>());
        let slots = || self.fabric(|fabric| (self.multiplier_slots)(fabric));
        let (counts, before) = (self.accelerator.counts(), slots());
        let (timeline, result) =
            cores.block_on(async { Ok::<_, anyhow::Error>((cores.start_timeline()?, work(&cores, self).await?)) })?;
        let cost = Cost { multiplier_slots: Some(slots() - before), ..Cost::of(self.accelerator.counts() - counts) };
        self.timeline = [timeline.since(counts), vec![cost.counts]].concat();
        Ok((result, cost))
    }
}

impl<F: Fabric> Device for Local<F> {
    fn engine(&self) -> scotopic_protocol::Engine<'_> {
        self.accelerator.engine()
    }

    fn timeline(&self) -> &[Counts] {
        &self.timeline
    }

    fn load_keys(&mut self, set: &KeySet, output: Output) -> Result<Counts> {
        self.output = output;
        let cost;
        ((self.projection, self.keys), cost) = self.run(async |cores, _| {
            let projection = set.projection.as_ref().map(|file| quadratic::load_projection(cores, &file.view()));
            let mut keys = Vec::new();
            for key in &set.keys {
                keys.push(quadratic::load_key(cores, &key.view()).await?);
            }
            Ok((projection.transpose()?, keys))
        })?;
        let mut keys = std::mem::take(&mut self.keys);
        self.run(async |cores, _| Ok(quadratic::provide_table(cores, &mut keys).await?))?;
        self.keys = keys;
        Ok(cost.counts)
    }

    fn unload_keys(&mut self) -> Result<()> {
        (self.projection, self.keys) = (None, Vec::new());
        Ok(())
    }

    fn decrypt(&mut self, ciphertext: &Ciphertext) -> Result<(Vec<i64>, Cost)> {
        self.run(async |cores, Local { projection, keys, output, .. }| {
            let timing = if keys.iter().any(|key| key.constant_time()) { Timing::Constant } else { Timing::Variable };
            let keys = Vec::from_iter(keys);
            let solver = quadratic::solver(cores, &keys, timing)?;
            let body = projection.as_ref().map(|_| Rc::new(Inflow::from(Vec::from(ciphertext.as_bytes()))));
            let operand = match (projection.as_ref().zip(body.as_ref()), output) {
                (Some((projection, body)), _) => Operand::Projected(projection, body),
                (None, Output::Label) => Operand::Lenient(ciphertext.view()),
                (None, Output::Scores) => Operand::Strict(ciphertext.view()),
            };
            if timing == Timing::Variable {
                return Ok(quadratic::decrypt(cores, &solver, &keys, operand).await?);
            }
            let results = quadratic::decrypt_constant_time(cores, &solver, &keys, operand).await?;
            let results: Option<Vec<_>> = results.iter().map(|result| result.found.then_some(result.value)).collect();
            Ok(revealed(*output, &results.context("a key gave no result")?))
        })
    }

    fn pairings(&mut self, file: &[u8]) -> Result<(Vec<Vec<u8>>, Cost)> {
        let pairs = PairsView::parse(file)?;
        let (bytes, cost) = self.run(async |cores, _| Ok(quadratic::pairings(cores, None, &pairs).await?))?;
        Ok((bytes.chunks(pairs.header().gt_bytes()).map(Vec::from).collect(), cost))
    }

    fn compute(&mut self, computation: &Computation) -> Result<(Vec<u8>, Cost, Counts)> {
        let Computation { route, key, options, files, .. } = computation;
        let scheme = SCHEMES.iter().find(|scheme| scheme.routes.iter().any(|own| own.path == *route));
        let not_served = || format!("the appliance has no route {route:?} for such a key");
        let (scheme, mut request, mut loading) =
            (scheme.with_context(not_served)?, Request::new(None, files.concat()), Counts::ZERO);
        if let Some(file) = key {
            let (key, cost) = self.run(async |cores, _| {
                Ok(scheme.load(cores.clone(), file.clone().into()).with_context(not_served)?.await?)
            })?;
            (request.key, loading) = (Some(key.into()), cost.counts);
        }
        request.parameters.0.extend(options.iter().map(|&(name, value)| (name, value.into())));
        let (reply, cost) = self.run(async |cores, _| {
            Ok(scheme.compute(route, cores.clone(), request).with_context(not_served)?.await?)
        })?;
        Ok((reply, cost, loading))
    }

    fn build_table(&mut self, bits: u32) -> Result<Cost> {
        let curve = Curve::PAPER.name();
        Ok(self.run(async |cores, _| Ok(quadratic::build_table(cores, curve, bits, MAX_FINGERPRINT_BITS).await?))?.1)
    }
}
