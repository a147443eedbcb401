//! Where secrets enter the firmware, and the leaks that they reach.
//!
//! It watches `Connection::take`, which does all of a request's work but for TLS and TCP.

use std::collections::{BTreeMap, HashMap};
use std::io::BufRead;

use anyhow::{Context, Result, ensure};
use scotopic_isa::Beat;
use scotopic_isa::boards::zynqmp::WINDOW;

use crate::log::Registers;
use crate::shadow::Shadow;
use crate::{Leak, Program};

const BEAT: u64 = size_of::<Beat>() as u64;
/// The key and the value of HMAC_DRBG.
const GENERATOR_BYTES: u64 = 64;

/// Of one request.
#[derive(Debug, Default)]
pub struct Report {
    /// By the instruction's address, with its function and its text.
    pub leaks: BTreeMap<u64, (Leak, String)>,
    pub instructions: u64,
    /// All of them count as secret.
    pub bytes_from_the_fabric: u64,
    /// The generator's state is secret.
    pub random_blocks: u64,
}

struct Tracker<'a> {
    shadow: Shadow,
    bodies: &'a [Vec<u8>],
    reports: Vec<Report>,
    /// Of the present body.
    received: usize,
}

/// Gives a report for each request. `bodies` have the secret bits of each of their bytes.
///
/// The log must hold every instruction from before the first request on.
pub fn follow(program: &Program, mut log: impl BufRead, bodies: &[Vec<u8>]) -> Result<Vec<Report>> {
    let (take, advance) = (program.entry("Connection", "::take")?, program.entry("random::State", "::advance")?);
    let [read, start] = ["Fabric>::read", "Fabric>::start"].map(|end| program.entry("fabric::Driver", end));
    let (read, start) = (read?, start?);
    let mut tracker = Tracker { shadow: Shadow::default(), bodies, reports: Vec::new(), received: 0 };
    let (mut registers, mut decoded) = (Registers::default(), HashMap::new());
    let (mut previous, mut take_returns, mut read_returns) = (0, None, None);

    while registers.read(&mut log)? {
        let (pc, x) = (registers.pc(), |number| registers.x(number));
        // QEMU logs an instruction again when it restarts it.
        if std::mem::replace(&mut previous, pc) == pc {
            continue;
        }
        if pc == take {
            take_returns = Some(x(30));
            tracker.receive(x(2), x(3) as usize)?;
        }
        take_returns.take_if(|end| *end == pc);
        let instruction = decoded.entry(pc).or_insert_with(|| program.at(pc));
        let instruction = instruction.as_ref().with_context(|| format!("there is no instruction at {pc:#x}"))?;
        let (shadow, Some(report)) =
            (&mut tracker.shadow, tracker.reports.last_mut().filter(|_| take_returns.is_some()))
        else {
            // Whatever the rest stores is public.
            tracker.shadow.forget_registers();
            tracker.shadow.step(&registers, instruction);
            continue;
        };

        let mut leak = None;
        if pc == advance {
            shadow.conceal(x(0)..x(0) + GENERATOR_BYTES);
            report.random_blocks += 1;
        } else if pc == start {
            let [first, end] = [1, 2].map(|number| WINDOW.start as u64 + BEAT * x(number));
            leak = (first..end).any(|address| shadow.byte(address) != 0).then_some(Leak::Command);
        } else if pc == read {
            read_returns = Some(x(30));
        } else if read_returns.take_if(|end| *end == pc).is_some() {
            shadow.conceal(x(0)..x(0) + BEAT * x(1));
            report.bytes_from_the_fabric += BEAT * x(1);
        }
        report.instructions += 1;
        let leak = shadow.step(&registers, instruction).or(leak);
        if let Some(leak) = leak.filter(|&leak| leak != Leak::Branch || !program.guards_a_panic(pc)) {
            let place = || (leak, format!("`{}` in {}", instruction.instruction, program.function_at(pc)));
            report.leaks.entry(pc).or_insert_with(place);
        }
    }
    ensure!(
        tracker.reports.len() == bodies.len(),
        "the log has {} of {} requests",
        tracker.reports.len(),
        bodies.len()
    );
    Ok(tracker.reports)
}

impl Tracker<'_> {
    /// A request's head, a piece of its body, or with a null address its turn.
    fn receive(&mut self, address: u64, length: usize) -> Result<()> {
        let body = self.reports.len().checked_sub(1).and_then(|index| self.bodies.get(index));
        match body.filter(|body| self.received < body.len()) {
            _ if address == 0 => {}
            None => {
                self.received = 0;
                self.reports.push(Report::default());
            }
            Some(body) => {
                let piece =
                    body.get(self.received..self.received + length).context("a piece is longer than its body")?;
                (address..).zip(piece).for_each(|(address, &secret)| self.shadow.set_byte(address, secret));
                self.received += length;
            }
        }
        Ok(())
    }
}
