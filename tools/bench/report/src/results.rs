//! Everything that a run measured, and the rules that it must meet.

use scotopic_bench::figures::figure;
use scotopic_bench::inputs::Uniform;
use scotopic_bench::{MAX_DRIFT, Workload};

use crate::simulator::Memory;
use crate::software::Timed;

/// Smaller scores would make the search easier than the paper's.
const LEAST_FASHION_SCORE_BITS: f64 = 37.0;

/// One task's figures, for one item. The counts are the rtl engine's.
#[derive(Clone, Debug, Default)]
pub struct Measured {
    pub name: String,
    pub correct: bool,
    pub cycles: f64,
    pub instructions: f64,
    pub probes: f64,
    pub device_ms: f64,
    /// None where the simulator stood in for the RTL, so that `cycles` are its own.
    pub simulator_cycles: Option<f64>,
    pub floor_ms: f64,
    /// Not every scheme or curve has a baseline.
    pub software: Vec<Timed>,
    pub request_ms: Option<f64>,
    pub per_second: Option<f64>,
    pub network_instructions: Option<f64>,
    pub wait_ms: Option<f64>,
    pub key_loading_ms: Option<f64>,
    pub mean_result: Option<f64>,
}

impl Measured {
    /// In the quickest library.
    pub fn software_ms(&self) -> Option<f64> {
        self.software.iter().map(|timed| timed.ms).reduce(f64::min)
    }

    /// With the wait for a deadline.
    pub fn held_ms(&self) -> f64 {
        self.device_ms + self.wait_ms.unwrap_or(0.0)
    }

    /// The simulator's cycles against the RTL's, in per cent.
    pub fn drift(&self) -> f64 {
        self.simulator_cycles.map_or(0.0, |cycles| 100.0 * (cycles / self.cycles - 1.0))
    }
}

#[derive(Clone, Debug)]
pub struct Row {
    pub workload: Workload,
    /// None for a run with a smaller table than the target assumes.
    pub target_ms: Option<f64>,
    pub measured: Measured,
}

/// A uniformly random setting, and what its table shows beside the measurement.
#[derive(Clone, Debug)]
pub struct Setting<T> {
    pub inputs: Uniform,
    pub beside: T,
    pub measured: Measured,
}

#[derive(Clone, Debug, Default)]
pub struct Results {
    /// With the full table.
    pub workloads: Vec<Row>,
    /// `mnist` with a smaller table.
    pub quick: Option<Row>,
    /// On the default configuration.
    pub on_default: Vec<Row>,
    /// Table 3, beside the result bound in bits, and the paper's milliseconds.
    pub variable_time: Vec<Setting<(u32, f64)>>,
    pub constant_time: Vec<Setting<(u32, f64)>>,
    pub table_4: Vec<Setting<[f64; 3]>>,
    /// The first is the base.
    pub scaling: Vec<Setting<Memory>>,
}

impl Results {
    /// Each rule that is broken.
    pub fn failures(&self) -> Vec<String> {
        let mut failures = Vec::new();
        let mut require = |holds: bool, measured: &Measured, fault: String| {
            failures.extend((!holds).then(|| format!("{}: {fault}", measured.name)));
        };
        for Row { workload, target_ms, measured } in self.rows() {
            if let (ms, Some(target)) = (measured.device_ms, *target_ms) {
                require(
                    ms <= target,
                    measured,
                    format!("{} ms misses the target of {} ms", figure(ms), figure(target)),
                );
            }
            if let Some(target) = workload.request_target {
                let (ms, rate) = (measured.request_ms.unwrap_or(f64::INFINITY), measured.per_second.unwrap_or(0.0));
                let fault = format!("a request of {ms:.2} ms misses the target of {} ms", figure(target.request_ms));
                require(ms <= target.request_ms, measured, fault);
                let fault = format!("{} a second misses the target of {}", figure(rate), figure(target.per_second));
                require(rate >= target.per_second, measured, fault);
            }
            if let Some((ms, software)) =
                measured.request_ms.zip(measured.software_ms()).filter(|_| workload.beats_software)
            {
                require(
                    ms < software,
                    measured,
                    format!("a request of {ms:.2} ms is slower than software's {software:.2}"),
                );
            }
            let drift = measured.drift();
            require(
                drift.abs() <= MAX_DRIFT,
                measured,
                format!("the simulator's cycles are {drift:+.2}% from the RTL's"),
            );
            if let ("fashion", Some(bits)) = (workload.name, measured.mean_result.map(f64::log2)) {
                require(bits >= LEAST_FASHION_SCORE_BITS, measured, format!("the mean score is only 2^{bits:.1}"));
            }
        }
        let papers = self.rows().filter_map(|row| Some((&row.measured, row.workload.paper_ms?)));
        let table_3 = self.variable_time.iter().chain(&self.constant_time).map(|row| (&row.measured, row.beside.1));
        for (measured, ms) in papers.chain(table_3).chain(self.table_4.iter().map(|row| (&row.measured, row.beside[2])))
        {
            require(measured.held_ms() <= ms, measured, format!("it is slower than its paper's {} ms", figure(ms)));
        }
        if let [base, larger @ ..] = &self.scaling[..] {
            for setting in larger {
                let [work, time, memory] = setting.growth(base);
                for (what, growth) in [("time", time), ("memory", memory)] {
                    let fault = format!("{what} grows {} times for {work} times the work", figure(growth));
                    require(growth <= work, &setting.measured, fault);
                }
            }
        }
        for measured in self.all() {
            require(measured.correct, measured, "a result is wrong".into());
        }
        failures
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.workloads.iter().chain(&self.quick).chain(&self.on_default)
    }

    fn all(&self) -> impl Iterator<Item = &Measured> {
        let rows = self.rows().map(|row| &row.measured);
        rows.chain(self.variable_time.iter().chain(&self.constant_time).map(|setting| &setting.measured))
            .chain(self.table_4.iter().map(|setting| &setting.measured))
            .chain(self.scaling.iter().map(|setting| &setting.measured))
    }
}

impl Setting<Memory> {
    /// The work (coordinates times keys), the time and the memory, as multiples of `base`'s.
    pub fn growth(&self, base: &Self) -> [f64; 3] {
        let sizes = |Setting { inputs, beside: memory, measured }: &Self| {
            [(inputs.n * inputs.keys) as f64, measured.device_ms, memory.total() as f64]
        };
        std::array::from_fn(|i| sizes(self)[i] / sizes(base)[i])
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use crate::settings::SCALING;

    pub fn passing() -> Results {
        let measured = Measured {
            correct: true,
            cycles: 1000.0,
            simulator_cycles: Some(985.0),
            device_ms: 0.5,
            request_ms: Some(1.0),
            per_second: Some(1000.0),
            mean_result: Some(2f64.powi(38)),
            ..Measured::default()
        };
        let row = |workload: Workload| Row { workload, target_ms: workload.target_ms, measured: measured.clone() };
        let beside = Memory { keys: 1, heap: 1, window: 1 };
        let scaling = SCALING.map(|inputs| Setting { inputs, beside, measured: measured.clone() }).into();
        Results {
            workloads: Workload::all().skip(2).take(2).map(row).collect(),
            quick: Some(row(Workload::MNIST)),
            on_default: vec![row(Workload::SECURE)],
            variable_time: vec![],
            constant_time: vec![],
            table_4: vec![],
            scaling,
        }
    }

    #[test]
    fn each_rule_can_fail_alone() {
        let fails = |spoil: fn(&mut Results), fault| {
            let mut results = passing();
            spoil(&mut results);
            let failures = results.failures();
            assert!(failures.len() == 1 && failures[0].contains(fault), "{failures:?}");
        };
        assert_eq!(passing().failures(), [""; 0]);
        fails(|results| results.workloads[0].measured.device_ms = 0.867, "misses the target");
        fails(|results| results.workloads[0].measured.simulator_cycles = Some(979.0), "-2.10%");
        fails(|results| results.workloads[0].measured.simulator_cycles = Some(1021.0), "+2.10%");
        fails(|results| results.workloads[1].measured.mean_result = Some(1e11), "mean score");
        fails(|results| results.on_default[0].measured.request_ms = Some(8.7), "a request of 8.70 ms");
        fails(|results| results.on_default[0].measured.per_second = None, "0 a second");
        fails(|results| results.workloads[0].measured.wait_ms = Some(87.0), "slower than its paper");
        let outrun = |results: &mut Results| {
            results.workloads[0].workload.beats_software = true;
            results.workloads[0].measured.software.push(Timed { library: "SEAL", ms: 0.9 });
        };
        fails(outrun, "slower than software's");
        fails(|results| results.scaling[2].measured.correct = false, "wrong");
        fails(|results| results.scaling[1].measured.device_ms = 5.1, "time grows");
        fails(|results| results.scaling[2].beside.heap = 29, "memory grows");
    }
}
