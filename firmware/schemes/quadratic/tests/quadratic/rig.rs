//! The scheme's operations, each run to its end on one fabric.

use std::rc::Rc;

use scotopic_compute::fabric::Fabric;
use scotopic_compute::{Accelerator, Cores, Deadline};
use scotopic_protocol::{CiphertextView, Counts, KeyView, PairsView, ProjectionView};
use scotopic_quadratic::table::Table;
use scotopic_quadratic::{self as quadratic, Error, FunctionKey, LoadedPack, Masked, Operand, Projection, Timing};

pub struct Rig(Accelerator);

impl Rig {
    pub fn new(fabric: impl Fabric) -> Rig {
        let accelerator = Accelerator::new(fabric);
        quadratic::start(&accelerator, scotopic_packs::BUILT_IN).unwrap();
        Rig(accelerator)
    }

    pub fn fabric<F: Fabric, T>(&self, look: impl FnOnce(&mut F) -> T) -> T {
        self.0.inspect(look).unwrap()
    }

    pub fn counts(&self) -> Counts {
        self.0.counts()
    }

    pub fn run<T>(&self, operation: impl AsyncFnOnce(&Cores) -> Result<T, Error>) -> Result<T, Error> {
        let cores = Cores::alone(&self.0, b"");
        cores.block_on(operation(&cores))
    }

    pub fn self_test(&self) -> Result<(), Error> {
        self.run(async |cores| quadratic::self_test(cores))
    }

    pub fn load_key(&self, view: &KeyView) -> Result<FunctionKey, Error> {
        self.run(async |cores| quadratic::load_key(cores, view).await)
    }

    pub fn load_projection(&self, view: &ProjectionView) -> Result<Projection, Error> {
        self.run(async |cores| quadratic::load_projection(cores, view))
    }

    /// One key's result, through a projection.
    pub fn project(
        &self,
        projection: &ProjectionView,
        key: &KeyView,
        text: &[u8],
        timing: Timing,
    ) -> Result<Option<i64>, Error> {
        let (projection, key, body) =
            (self.load_projection(projection)?, self.load_key(key)?, Rc::new(Vec::from(text).into()));
        let (operand, keys) = (Operand::Projected(&projection, &body), &[&key]);
        self.run(async |cores| {
            let solver = quadratic::solver(cores, keys, timing)?;
            if timing == Timing::Variable {
                return Ok(quadratic::decrypt(cores, &solver, keys, operand).await?.pop());
            }
            let Masked { value, found } = quadratic::decrypt_constant_time(cores, &solver, keys, operand).await?[0];
            Ok(found.then_some(value))
        })
    }

    pub fn decrypt(&self, keys: &[&FunctionKey], text: &CiphertextView) -> Result<Vec<i64>, Error> {
        self.run(async |cores| {
            quadratic::admit(cores, keys, text)?;
            quadratic::decrypt(cores, &*quadratic::solver(cores, keys, Timing::Variable)?, keys, text).await
        })
    }

    pub fn decrypt_constant_time(
        &self,
        keys: &[&FunctionKey],
        text: &CiphertextView,
    ) -> Result<(Vec<Masked>, Deadline), Error> {
        self.run(async |cores| {
            let solver = quadratic::solver(cores, keys, Timing::Constant)?;
            Ok((quadratic::decrypt_constant_time(cores, &solver, keys, text).await?, cores.deadline()?))
        })
    }

    pub fn cover(&self, curve: &str, bound: u64) -> Result<(), Error> {
        self.run(async |cores| quadratic::cover(cores, curve, quadratic::table::bits_for(bound)).await)
    }

    pub fn build_table(&self, curve: &str, bits: u32, fingerprint_bits: u32) -> Result<(), Error> {
        self.run(async |cores| quadratic::build_table(cores, curve, bits, fingerprint_bits).await)
    }

    pub fn install_table(&self, table: Table) -> Result<(), Error> {
        self.run(async |cores| quadratic::install_table(cores, table))
    }

    pub fn table_bits(&self) -> Vec<u32> {
        self.run(async |cores| quadratic::tables(cores)).unwrap().iter().map(|solver| solver.table().bits()).collect()
    }

    pub fn load_pack(&self, file: &[u8]) -> Result<LoadedPack, Error> {
        self.run(async |cores| quadratic::load_pack(cores, file))
    }

    pub fn pairings(&self, pack: Option<&LoadedPack>, pairs: &PairsView) -> Result<Vec<u8>, Error> {
        self.run(async |cores| quadratic::pairings(cores, pack, pairs).await)
    }

    pub fn check_product(&self, pack: Option<&LoadedPack>, pairs: &PairsView) -> Result<bool, Error> {
        self.run(async |cores| quadratic::check_product(cores, pack, pairs).await)
    }
}
