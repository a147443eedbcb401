//! One workload after another, on whatever the appliance can run.

use std::time::Instant;

use anyhow::{Result, ensure};
use scotopic_bench::figures::figure;
use scotopic_bench::{Remote, Task, Workload};
use scotopic_client::Error::Refused;
use scotopic_protocol::DEFAULT_CHIP;
use scotopic_schemes::Curve;

use crate::appliance::Session;
use crate::tables::{self, Loan};

/// How a check ended, if it did not fail, with a remark.
pub enum Verdict {
    Passed(String),
    Skipped(String),
}

pub struct Runner<'a> {
    session: &'a Session,
    curves: &'a [Curve],
    table_bits: Option<u32>,
    /// With its bits. It stays for the next workload, since a large table takes long to send.
    loan: Option<(u32, Loan<'a>)>,
}

impl<'a> Runner<'a> {
    pub fn new(session: &'a Session, curves: &'a [Curve], table_bits: Option<u32>) -> Self {
        Self { session, curves, table_bits, loan: None }
    }

    /// Every workload fits the default chip, so only a smaller one may say so.
    fn lacks_memory(&self, error: &anyhow::Error) -> Result<bool> {
        let is_full = |code: &str| ["out_of_memory", "card_full"].contains(&code);
        Ok(matches!(error.downcast_ref(), Some(Refused { code, .. }) if is_full(code))
            && self.session.call(|client| client.health())?.engine().chip != DEFAULT_CHIP)
    }

    pub fn run(&mut self, workload: Workload) -> Result<Verdict> {
        let (session, curve) = (self.session, workload.curve);
        if !workload.runs_with(self.curves) {
            return Ok(Verdict::Skipped("it needs the 384-bit build".into()));
        }
        let task = match workload.task() {
            Err(missing) if missing.is::<scotopic_learn::Error>() => return Ok(Verdict::Skipped(missing.to_string())),
            task => task?,
        };
        let mut remarks = Vec::new();
        if let Some(bits) = workload.table_bits.map(|own| self.table_bits.unwrap_or(own)) {
            self.loan.take_if(|(lent, loan)| (*lent, loan.1) != (bits, curve));
            let (bits, loan) = tables::provide(session, curve, bits)?;
            self.loan = loan.map(|loan| (bits, loan)).or(self.loan.take());
            remarks.push(format!("a table of 2^{bits}"));
        }
        let builds_a_table = matches!(task, Task::Table(_));
        self.loan.take_if(|_| builds_a_table);
        if builds_a_table && tables::present(session, curve)?.is_some() {
            return Ok(Verdict::Skipped("it would replace the appliance's own table".into()));
        }
        let _built = builds_a_table.then(|| Loan(session, curve));

        let start = Instant::now();
        let outcome = match session.call(|client| task.run(&mut Remote::new(client)?)) {
            Err(error) if matches!(error.downcast_ref(), Some(Refused { code, .. }) if code == "insecure") => {
                return Ok(Verdict::Skipped("the appliance allows no insecure scheme".into()));
            }
            Err(error) if self.lacks_memory(&error)? => return Ok(Verdict::Skipped(error.root_cause().to_string())),
            outcome => outcome?,
        };
        ensure!(outcome.correct, "a result differs from the expected one");
        remarks.extend(outcome.stats.device_ms.map(|ms| format!("{} ms derived", figure(ms))));
        let target_ms = workload.target_ms.filter(|_| outcome.chip == DEFAULT_CHIP);
        remarks.extend(outcome.stats.device_ms.and(target_ms).map(|ms| format!("target {} ms", figure(ms))));
        remarks.extend(outcome.request_ms.map(|ms| format!("{} ms a request, simulated", figure(ms))));
        remarks.push(format!("{} s by the clock in all", figure(start.elapsed().as_secs_f64())));
        Ok(Verdict::Passed(remarks.join(", ")))
    }
}
