//! Runs one task three ways: on the rtl engine, in the simulator and in software.

use std::env;
use std::fs::File;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use scotopic_bench::figures::{count, figure};
use scotopic_bench::inputs::Decryptions;
use scotopic_bench::{Remote, Task, read_table};
use scotopic_client::Client;
use scotopic_emulator::{Appliance, Engine, Options};
use scotopic_isa::Config;
use scotopic_protocol::Counts;
use scotopic_schemes::Curve;

use crate::results::Measured;
use crate::simulator::{self, Memory, Simulator};
use crate::{software, stand_in};

pub struct Rig {
    appliance: Appliance,
    client: Client,
    simulator: Simulator,
    pub config: Config,
    curve: Curve,
    stands_in: bool,
}

impl Rig {
    /// With `stands_in`, the simulator takes Verilator's place under the firmware.
    pub fn start(curve: Curve, config: &str, stands_in: bool) -> Result<Rig> {
        let config = Config::named(config).context("there is no such configuration")?;
        let stand_in = (env::current_exe()?, vec![stand_in::FLAG.into(), config.name.into()]);
        let appliance = Appliance::start(Options {
            engine: Engine::Rtl,
            config: config.name.into(),
            insecure: true,
            stand_in: stands_in.then_some(stand_in),
            ..Options::default()
        })?;
        let client = appliance.client()?;
        Ok(Rig { appliance, client, simulator: simulator::start(config)?, config, curve, stands_in })
    }

    /// Gives all three the same table, which must have 2^`bits` entries.
    pub fn load_table(&mut self, path: &Path, bits: u32) -> Result<()> {
        let (start, curve) = (Instant::now(), self.curve.name());
        let mut load = || -> Result<()> {
            let table = read_table(self.curve, path)?;
            let length = table.file_bytes();
            ensure!(table.bits() == bits, "it has 2^{} entries, not 2^{bits}", table.bits());
            self.simulator.install_table(table)?;
            self.client.put_table(curve, File::open(path)?, length).map_err(|error| self.explain(error.into()))?;
            Ok(())
        };
        load().with_context(|| format!("cannot load {path:?}"))?;
        eprintln!("loaded the table of 2^{bits} entries ({:.0} s)", start.elapsed().as_secs_f64());
        Ok(())
    }

    pub fn measure(&mut self, name: String, task: &Task, has_baseline: bool) -> Result<Measured> {
        let start = Instant::now();
        let rtl = Remote::new(&self.client).and_then(|mut device| task.run(&mut device));
        let rtl = rtl.map_err(|error| self.explain(error)).with_context(|| format!("{name}, on the rtl engine"))?;
        let simulated = task.run(&mut self.simulator).with_context(|| format!("{name}, in the simulator"))?;
        let solver = self.simulator.solver()?;
        let table_bits = solver.as_ref().map(|solver| solver.table().bits());
        let software = if has_baseline { software::each(task, table_bits).context(name.clone())? } else { Vec::new() };

        let uncounted = "an engine left out a count";
        let slots = simulated.multiplier_slots.context(uncounted)?;
        let cycle = Counts { fabric_cycles: 1, ..Counts::ZERO }.device_ms_on(rtl.chip).context(uncounted)?;
        let measured = Measured {
            name,
            correct: rtl.correct && simulated.correct,
            cycles: rtl.stats.fabric_cycles,
            instructions: rtl.stats.firmware_instructions.context(uncounted)?,
            probes: rtl.stats.table_probes,
            device_ms: rtl.stats.device_ms.context(uncounted)?,
            simulator_cycles: (!self.stands_in).then_some(simulated.stats.fabric_cycles),
            floor_ms: slots / self.config.cores as f64 * cycle,
            software,
            request_ms: rtl.request_ms,
            per_second: rtl.per_second,
            network_instructions: rtl.network_instructions,
            wait_ms: rtl.wait_ms,
            key_loading_ms: rtl.key_loading.device_ms_on(rtl.chip).filter(|_| task.has_keys()),
            mean_result: if let Task::Decrypt(inputs) = task { Some(inputs.mean_result()) } else { None },
        };
        let Measured { name, device_ms, cycles, instructions, request_ms, per_second, .. } = &measured;
        let rate = per_second.map(|rate| format!(", {} a second", figure(rate))).unwrap_or_default();
        let request = request_ms.map(|ms| format!("; a request {} ms{rate}", figure(ms))).unwrap_or_default();
        let (counts, seconds) = ([*cycles, *instructions].map(count).join(" cycles, "), start.elapsed().as_secs_f64());
        eprintln!("{name}: {} ms derived, of {counts} instructions{request} ({seconds:.0} s)", figure(*device_ms));
        Ok(measured)
    }

    pub fn memory(&mut self, inputs: &Decryptions) -> Result<Memory> {
        simulator::memory(&mut self.simulator, inputs)
    }

    /// Adds why the appliance stopped, if it has.
    fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        match self.appliance.failure() {
            Some(failure) => error.context(failure),
            None => error,
        }
    }
}
