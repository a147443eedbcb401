//! `scotopic demo`: an MNIST test image, from its encryption to its class.

mod picture;

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use console::style;
use scotopic_bench::figures::count;
use scotopic_bench::inputs::{Timing, class_keys};
use scotopic_bench::{Device, FULL_TABLE_BITS, QUICK_TABLE_BITS, Remote, Workload};
use scotopic_learn::{Model, Reference};
use scotopic_protocol::{SetupId, Stats};
use scotopic_schemes::Curve;
use scotopic_schemes::qf::{Bounds, KeySet, MasterKey, Matrix};

use crate::appliance::ApplianceArgs;
use crate::{costs, output, tables};

#[derive(clap::Args)]
pub struct Args {
    /// Which of the 10,000 test images, counted from 0
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u16).range(..10_000))]
    image: u16,
    #[command(flatten)]
    appliance: ApplianceArgs,
}

/// Does one party's work, then says what it was and how long this machine took.
fn step<T>(party: &str, work: impl FnOnce() -> Result<(T, String)>) -> Result<T> {
    let start = Instant::now();
    let (result, done) = work()?;
    let seconds = style(format!("({:.1} s)", start.elapsed().as_secs_f64())).for_stderr().dim();
    output::note_styled(format_args!("{:>14}  {done} {seconds}", style(party).for_stderr().cyan().bold()));
    Ok(result)
}

pub fn run(args: Args) -> Result<()> {
    let (model, images, curve) = (Reference::Mnist.model(), Reference::Mnist.test_set()?, Curve::default());
    let (image, label) = images.samples().nth(args.image.into()).context("the test set has no such image")?;
    let (x, projection) = (model.schema().encode(image)?, Matrix::from_rows(model.projection())?);

    let session = step("appliance", || {
        let session = args.appliance.connect_for(Some(curve.header(SetupId::UNKNOWN)))?;
        let health = session.call(|client| client.health())?;
        let engine = match health.engine.as_str() {
            "rtl" => "firmware in QEMU, RTL in Verilator".into(),
            other => format!("{} engine", other.escape_debug()),
        };
        Ok((session, format!("is up with {} cores: {engine}", health.cores)))
    })?;
    let (public, keys) = step("key authority", || {
        let bound = model.input().bound.into();
        let master = MasterKey::generate(curve, x.len(), Bounds { x: bound, y: bound })?;
        let keys = class_keys(&model, &master.project(&projection)?, Timing::Variable)?;
        Ok((
            (master.public_key(), KeySet { projection: None, keys }),
            "made a public key, and a function key for each digit".into(),
        ))
    })?;
    let mut device = session.call(Remote::new)?;
    let (bits, _loan) = step("operator", || {
        let (bits, loan) = tables::provide(&session, curve, QUICK_TABLE_BITS)?;
        session.call(|_| device.load_keys(&keys))?;
        Ok(((bits, loan), format!("loaded the keys beside a table of 2^{bits} logarithms")))
    })?;
    let ciphertext = step("data owner", || {
        let ciphertext = public.encrypt(&x, &x)?;
        let bytes = count(ciphertext.as_bytes().len() as f64);
        Ok((ciphertext, format!("encrypted the image: {} coordinates, {bytes} bytes", x.len())))
    })?;
    let projected = step("host", || {
        let projected = ciphertext.project(&projection)?;
        let done = format!("projected it, still encrypted, to {} coordinates", projected.view().n());
        Ok((projected, done))
    })?;
    let (scores, cost) = step("appliance", || {
        let reply = session.call(|_| device.decrypt(&projected))?;
        Ok((reply, "decrypted the ten scores without seeing the image".into()))
    })?;

    let expected = model.scores(image)?;
    ensure!(scores == expected, "the appliance gave the scores {scores:?}, but the plaintext gives {expected:?}");
    let class = Model::prediction(&scores);
    let verdict = style(format!("The appliance reads {class}"));
    let verdict = if class == label { verdict.green() } else { verdict.red() }.bold();
    let stats = Stats::new(device.engine(), cost.counts).per(1);

    let mut lines = vec![String::new()];
    lines.extend(picture::draw(&Vec::from_iter(image.iter().map(|&level| level as u8)), &scores, class));
    lines.push(format!("\n{verdict}; test image {} is labelled {label}.", args.image));
    lines.push("All ten scores equal those computed in the clear.\n".into());
    lines.extend(costs::lines(&stats, Workload::MNIST.paper_ms));
    lines.push("\nThe counts are measured in emulation. The time is derived from them at the".into());
    lines.push("paper's clocks; no board was timed.".into());
    if let Some(instructions) = cost.network_instructions {
        lines.push(format!(
            "It leaves out {} instructions of TCP and TLS, as the paper has no network.",
            count(instructions as f64)
        ));
    }
    if bits < FULL_TABLE_BITS {
        lines.push(format!(
            "This table has 2^{bits} entries. The paper's has 2^{FULL_TABLE_BITS}, which shortens the search;"
        ));
        lines.push("`scotopic bench mnist --engine rtl` uses that size.".into());
    }
    output::print_styled(lines.join("\n"))
}
