//! Running inputs on a device, and reducing the requests' counts to one figure.

use anyhow::{Result, bail};
use scotopic_protocol::api::Output;
use scotopic_protocol::{Counts, Stats};

use crate::inputs::{Decryptions, Pairings, revealed};
use crate::{Computation, Cost, Device};

/// The paper's table, of 1.25 GiB.
pub const FULL_TABLE_BITS: u32 = 27;
/// A table that the host builds in seconds.
pub const QUICK_TABLE_BITS: u32 = 24;

/// Of a task that gives labels, the ciphertexts that are also sent one at a time. They all take the same time.
const SENT_ALONE: usize = 2;

/// Requests, and the results that they must give.
#[derive(Clone, Debug)]
pub enum Task {
    /// Needs a table. An item is one ciphertext.
    Decrypt(Decryptions),
    /// An item is one pairing.
    Pairings(Pairings),
    /// Builds a table of each size and checks it by decrypting. The item is a full-size table.
    Table([(u32, Decryptions); 2]),
    /// One key's results of one or two sizes, in bits. The item is the search alone, for a result of the first number's.
    Logarithm(u32, Vec<(u32, Decryptions)>),
    /// Needs no table.
    Compute(Computation),
}

/// What a task cost.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// Whether every result was the expected one.
    pub correct: bool,
    /// Whose rates stand behind the times.
    pub chip: &'static scotopic_protocol::Chip,
    /// For one item.
    pub stats: Stats<f64>,
    /// Loading the keys, which `stats` leaves out.
    pub key_loading: Counts,
    /// Instructions spent on TCP and TLS for one item, which `stats` leaves out.
    pub network_instructions: Option<f64>,
    /// One item's wait for its constant-time deadline, which `stats` leaves out.
    pub wait_ms: Option<f64>,
    /// What a client waits for a request, on the rtl engine's one clock. It leaves out nothing.
    pub request_ms: Option<f64>,
    /// The steady rate on that clock, for a task that gives labels.
    pub per_second: Option<f64>,
    pub constant_time: bool,
    /// Multiplier slots for one item, on a device that counts them.
    pub multiplier_slots: Option<f64>,
}

impl Task {
    pub(crate) fn table(sizes: [u32; 2]) -> Result<Task> {
        let [small, large] = sizes.map(|bits| Decryptions::table_samples(bits).map(|samples| (bits, samples)));
        Ok(Task::Table([small?, large?]))
    }

    pub(crate) fn logarithm(bits: u32, sizes: &[u32]) -> Result<Task> {
        let sizes = sizes.iter().map(|&bits| Ok((bits, Decryptions::just_below(bits)?)));
        Ok(Task::Logarithm(bits, sizes.collect::<Result<_>>()?))
    }

    pub fn run(&self, device: &mut dyn Device) -> Result<Outcome> {
        let (mut correct, mut costs, mut key_loading) = (true, Vec::new(), Counts::ZERO);
        let mut per_second = None;
        match self {
            Task::Decrypt(inputs) => (correct, costs, key_loading, per_second) = decrypt(inputs, device)?,
            Task::Pairings(inputs) => {
                let (results, cost) = device.pairings(&inputs.file)?;
                correct = results == inputs.expected;
                costs.push(cost);
            }
            Task::Table(sizes) => {
                for (bits, samples) in sizes {
                    costs.push(device.build_table(*bits)?);
                    correct &= decrypt(samples, device)?.0;
                }
            }
            Task::Logarithm(_, sizes) => {
                device.keep_timelines();
                for (_, inputs) in sizes {
                    key_loading = device.load_keys(&inputs.set, inputs.output)?;
                    let (results, cost) = device.decrypt(&inputs.cases[0].0)?;
                    correct &= results == inputs.cases[0].1;
                    costs.push(search_alone(cost, device.timeline())?);
                    device.unload_keys()?;
                }
            }
            Task::Compute(computation) => {
                let (reply, cost, loading) = device.prepare_and_compute(computation)?;
                (correct, costs, key_loading) = ((computation.is_correct)(&reply), vec![cost], loading);
            }
        }

        let mean = |figure: &dyn Fn(&Cost) -> Option<f64>| {
            costs.iter().map(figure).collect::<Option<Vec<_>>>().map(|figures| self.per_item(&figures))
        };
        let per_item = |count: fn(&Cost) -> Option<u64>| mean(&|cost| count(cost).map(|count| count as f64));
        let chip = device.engine().chip;
        let stats = Stats {
            engine: device.engine().name.into(),
            fabric_cycles: per_item(|cost| Some(cost.counts.fabric_cycles)).unwrap_or_default(),
            firmware_instructions: per_item(|cost| cost.counts.firmware_instructions),
            table_probes: per_item(|cost| Some(cost.counts.table_probes)).unwrap_or_default(),
            device_ms: mean(&|cost| cost.counts.device_ms_on(chip)),
        };
        Ok(Outcome {
            correct,
            chip,
            stats,
            key_loading,
            network_instructions: per_item(|cost| cost.network_instructions),
            wait_ms: mean(&|cost| cost.wait_ms),
            request_ms: match self {
                Task::Table(_) | Task::Logarithm(..) => None,
                _ => costs.iter().map(|cost| cost.request_ms).sum::<Option<f64>>().map(|sum| sum / costs.len() as f64),
            },
            per_second,
            constant_time: matches!(self, Task::Decrypt(inputs) if inputs.is_constant_time())
                || costs.iter().any(|cost| cost.constant_time),
            multiplier_slots: per_item(|cost| cost.multiplier_slots),
        })
    }

    /// The first of its inputs that search a table which it does not build.
    pub fn decryptions(&self) -> Option<&Decryptions> {
        match self {
            Task::Decrypt(inputs) => Some(inputs),
            Task::Logarithm(_, sizes) => sizes.first().map(|(_, inputs)| inputs),
            _ => None,
        }
    }

    pub fn has_keys(&self) -> bool {
        matches!(self, Task::Decrypt(_) | Task::Compute(Computation { key: Some(_), .. }))
    }

    /// Reduces a figure for each request to the figure for one item.
    pub fn per_item(&self, requests: &[f64]) -> f64 {
        match self {
            Task::Decrypt(_) => requests.iter().sum::<f64>() / requests.len() as f64,
            Task::Pairings(inputs) => requests[0] / inputs.expected.len() as f64,
            Task::Compute(computation) => requests[0] / computation.items as f64,
            Task::Table([(small, _), (large, _)]) => extend([*small, *large], requests, FULL_TABLE_BITS),
            Task::Logarithm(bits, sizes) => match sizes[..] {
                [(small, _), (large, _)] => extend([small, large], requests, *bits),
                _ => requests[0],
            },
        }
    }
}

/// The straight line through the figures for two sizes, at a third. Sizes are in bits.
fn extend([small, large]: [u32; 2], figures: &[f64], wanted: u32) -> f64 {
    let [small, large, wanted] = [small, large, wanted].map(|bits| f64::from(bits).exp2());
    figures[1] + (figures[1] - figures[0]) / (large - small) * (wanted - large)
}

/// A variable-time decryption's first job gives the element whose logarithm is sought. This leaves out that job's
/// cycles, and the instructions before it.
fn search_alone(cost: Cost, timeline: &[Counts]) -> Result<Cost> {
    let [first, second, ..] = timeline else { bail!("the appliance gave no timeline") };
    let counts = cost.counts - Counts { fabric_cycles: second.fabric_cycles, ..*first };
    Ok(Cost { counts, network_instructions: None, ..cost })
}

/// Whether the results are right, each request's cost, the cost of loading the keys, and any rate.
fn decrypt(inputs: &Decryptions, device: &mut dyn Device) -> Result<(bool, Vec<Cost>, Counts, Option<f64>)> {
    let (key_loading, is_label) = (device.load_keys(&inputs.set, inputs.output)?, inputs.output == Output::Label);
    let expected: Vec<_> = inputs.cases.iter().map(|(_, results)| revealed(inputs.output, results)).collect();
    let ciphertexts: Vec<_> = inputs.cases.iter().map(|(ciphertext, _)| ciphertext).collect();
    let (mut correct, mut costs) = (true, Vec::new());
    for (ciphertext, expected) in ciphertexts.iter().zip(&expected).take(if is_label { SENT_ALONE } else { usize::MAX })
    {
        let (results, cost) = device.decrypt(ciphertext)?;
        correct &= results == *expected;
        costs.push(cost);
    }
    let rate = if is_label && ciphertexts.len() > SENT_ALONE { device.decrypt_at_once(&ciphertexts)? } else { None };
    correct &= rate.iter().all(|(results, _)| *results == expected);
    device.unload_keys()?;
    Ok((correct, costs, key_loading, rate.map(|(_, per_second)| per_second)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_is_scaled_along_the_line_through_its_two_sizes() {
        let cost = |bits: i32| 5000.0 + 3.0 * 2f64.powi(bits);
        assert_eq!(Task::table([12, 14]).unwrap().per_item(&[cost(12), cost(14)]), cost(27));
    }
}
