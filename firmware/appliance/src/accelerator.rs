//! The operations of the appliance, on one fabric.

use alloc::vec::Vec;

use scotopic_check::{CheckedPack, Pack};
use scotopic_isa::Word;
use scotopic_protocol::limits::{MAX_KEYS, within};
use scotopic_protocol::{CiphertextView, Counts, Header, KeyView, PairsView};

use crate::dlog::{Masked, Powers, Solver, baby_steps};
use crate::fabric::Fabric;
use crate::job::{Device, Job, Meter};
use crate::qf::Timing;
use crate::table::{self, Table};
use crate::{Error, FunctionKey, pairings, qf};

/// The sizes of the tables that [`Accelerator::cover`] builds.
const AUTOMATIC_BITS: (u32, u32) = (12, 20);

struct Curve {
    pack: CheckedPack,
    /// Computed for the first table.
    powers: Option<Powers>,
    solver: Option<Solver>,
    /// Whether a user chose the table.
    chosen: bool,
}

pub struct Accelerator<F> {
    device: Device<F>,
    curves: Vec<Curve>,
}

/// The results of a constant-time decryption.
#[derive(Debug)]
pub struct Sealed {
    pub results: Vec<Masked>,
    /// The request's counts, predicted from public values alone.
    pub estimate: Counts,
}

impl Curve {
    fn solver(&self) -> Result<(&Powers, &Solver), Error> {
        self.powers.as_ref().zip(self.solver.as_ref()).ok_or_else(|| Error::NoTable(self.pack.curve.clone()))
    }
}

fn find<'a>(curves: &'a mut [Curve], name: &str) -> Result<&'a mut Curve, Error> {
    curves.iter_mut().find(|curve| curve.pack.curve == name).ok_or_else(|| Error::UnknownCurve(name.into()))
}

fn of_file<'a>(curves: &'a mut [Curve], header: Header) -> Result<&'a mut Curve, Error> {
    let curve = find(curves, header.curve)?;
    if header.element_bytes == size_of::<Word>() { Ok(curve) } else { Err(Error::ElementSize) }
}

impl<F: Fabric> Accelerator<F> {
    /// Checks each pack file. It runs nothing on the fabric.
    pub fn new(fabric: F, packs: &[&[u8]]) -> Result<Self, Error> {
        let curve = |bytes: &&[u8]| {
            Ok(Curve { pack: CheckedPack::new(Pack::from_bytes(bytes)?)?, powers: None, solver: None, chosen: false })
        };
        let curves = packs.iter().map(curve).collect::<Result<_, Error>>()?;
        Ok(Accelerator { device: Device { fabric, meter: Meter::default() }, curves })
    }

    pub fn fabric(&self) -> &F {
        &self.device.fabric
    }

    pub fn fabric_mut(&mut self) -> &mut F {
        &mut self.device.fabric
    }

    pub fn curves(&self) -> impl Iterator<Item = &str> {
        self.curves.iter().map(|curve| curve.pack.curve.as_str())
    }

    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.curves.iter().filter_map(|curve| Some(curve.solver.as_ref()?.table()))
    }

    /// Running totals.
    #[inline]
    pub fn counts(&self) -> Counts {
        self.device.meter.counts(self.device.fabric.instructions())
    }

    /// The running totals at the start of each of the last operation's first 256 jobs.
    pub fn timeline(&self) -> &[Counts] {
        self.device.meter.timeline()
    }

    pub fn load_key(&mut self, view: &KeyView) -> Result<FunctionKey, Error> {
        let curve = of_file(&mut self.curves, view.header())?;
        self.device.with(&curve.pack, |job| FunctionKey::load(job, view))
    }

    /// The refusals of [`decrypt`](Self::decrypt) that need neither the cores nor a table.
    pub fn admit(&mut self, keys: &[&FunctionKey], ciphertext: &CiphertextView) -> Result<(), Error> {
        within("the number of keys", keys.len(), 1, MAX_KEYS)?;
        of_file(&mut self.curves, ciphertext.header())?;
        (1..).zip(keys).try_for_each(|(number, key)| key.admit(number, ciphertext))
    }

    /// One result for each key. The ciphertext's curve must have a table.
    pub fn decrypt(&mut self, keys: &[&FunctionKey], ciphertext: &CiphertextView) -> Result<Vec<i64>, Error> {
        self.admit(keys, ciphertext)?;
        let curve = of_file(&mut self.curves, ciphertext.header())?;
        let (powers, solver) = curve.solver()?;
        let bounds = keys.iter().map(|key| key.result_bound());
        let results = self.device.with(&curve.pack, |job| {
            let elements = qf::evaluate(job, keys, ciphertext, Timing::Variable)?;
            solver.search(job, powers, elements, bounds.clone())
        })?;
        let missing = |key, bound| solver.check_reach(key, bound).err().unwrap_or(Error::NotFound { key, bound });
        (1..).zip(bounds).zip(results).map(|((key, bound), result)| result.ok_or_else(|| missing(key, bound))).collect()
    }

    /// As [`decrypt`](Self::decrypt), but its jobs, instructions and number of probes depend on
    /// public values alone, and so does any refusal. A result that is not found is no error.
    pub fn decrypt_constant_time(
        &mut self,
        keys: &[&FunctionKey],
        ciphertext: &CiphertextView,
    ) -> Result<Sealed, Error> {
        self.admit(keys, ciphertext)?;
        let curve = of_file(&mut self.curves, ciphertext.header())?;
        let (powers, solver) = curve.solver()?;
        let bounds: Vec<_> = keys.iter().map(|key| key.result_bound()).collect();
        (1..).zip(&bounds).try_for_each(|(key, &bound)| solver.check_sweep(key, bound))?;
        let results = self.device.with(&curve.pack, |job| {
            let elements = qf::evaluate(job, keys, ciphertext, Timing::Constant)?;
            solver.sweep(job, powers, elements, &bounds)
        })?;
        Ok(Sealed { results, estimate: self.device.meter.estimate() })
    }

    /// The bytes of each pair's element of GT, one after another.
    pub fn pairings(&mut self, pairs: &PairsView) -> Result<Vec<u8>, Error> {
        let curve = of_file(&mut self.curves, pairs.header())?;
        self.device.with(&curve.pack, |job| pairings::pairings(job, pairs))
    }

    /// Builds a table on the cores. It replaces the curve's table only if that succeeds.
    pub fn build_table(&mut self, curve: &str, bits: u32, fingerprint_bits: u32) -> Result<(), Error> {
        find(&mut self.curves, curve)?;
        self.adopt(Table::new(curve, bits, fingerprint_bits)?, baby_steps::fill)
    }

    /// Replaces the table of this one's curve, if its first entries are that curve's.
    pub fn install_table(&mut self, table: Table) -> Result<(), Error> {
        self.adopt(table, |job, powers, table| baby_steps::spot_check(job, powers, table))
    }

    pub fn remove_table(&mut self, curve: &str) -> Result<Option<Table>, Error> {
        let curve = find(&mut self.curves, curve)?;
        curve.chosen = false;
        Ok(curve.solver.take().map(Solver::into_table))
    }

    /// Builds the smallest table that reaches this bound, up to 2^20 entries, unless the curve has
    /// one as large or one that a user chose.
    pub fn cover(&mut self, curve: &str, bound: u64) -> Result<(), Error> {
        let bits = table::bits_for(bound).clamp(AUTOMATIC_BITS.0, AUTOMATIC_BITS.1);
        let Curve { solver, chosen, .. } = find(&mut self.curves, curve)?;
        if !*chosen && solver.as_ref().is_none_or(|solver| solver.table().bits() < bits) {
            self.build_table(curve, bits, table::MAX_FINGERPRINT_BITS)?;
            find(&mut self.curves, curve)?.chosen = false;
        }
        Ok(())
    }

    fn adopt(
        &mut self,
        mut table: Table,
        prepare: impl FnOnce(&mut Job<F>, &Powers, &mut Table) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let curve = find(&mut self.curves, table.curve())?;
        curve.solver = Some(self.device.with(&curve.pack, |job| {
            let powers = match &mut curve.powers {
                Some(powers) => powers,
                none => none.insert(Powers::compute(job)?),
            };
            prepare(job, powers, &mut table)?;
            Solver::new(job, powers, table)
        })?);
        curve.chosen = true;
        Ok(())
    }
}
