//! `scotopic demo`: an MNIST test image, from its encryption to its label, with every default.

mod picture;

use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use console::style;
use scotopic_bench::figures::count;
use scotopic_client::{Client, Revealed};
use scotopic_isa::{Config, Width};
use scotopic_learn::{Keygen, Model, Reference};
use scotopic_protocol::SetupId;
use scotopic_protocol::api::{Output, SetPolicy};
use scotopic_schemes::Curve;

use crate::appliance::ApplianceArgs;
use crate::{costs, output, tables};

const QUOTA: u32 = 100;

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

/// Takes the demo's set off an appliance that outlasts it.
struct Stored<'a>(&'a Client, String);

impl Drop for Stored<'_> {
    fn drop(&mut self) {
        // It fails if the set never arrived or the appliance has gone; nothing is left to undo then.
        let _ = self.0.delete_set(&self.1);
    }
}

/// The default, unless the appliance is too narrow for it.
fn curve_for(is_served: impl Fn(Curve) -> bool) -> Curve {
    if is_served(Curve::DEFAULT) { Curve::DEFAULT } else { Curve::PAPER }
}

pub fn run(args: Args) -> Result<()> {
    let (model, images) = (Reference::Digits.model(), Reference::Digits.test_set()?);
    let (image, label) = images.samples().nth(args.image.into()).context("the test set has no such image")?;
    let (session, health) = step("appliance", || {
        let width = Config::named(&args.appliance.emulator.config()).map_or(Width::WIDEST, |config| config.width);
        let expected = curve_for(|curve| curve.header(SetupId::UNKNOWN).element_bytes <= width.bytes());
        let session = args.appliance.connect_for(Some(expected.header(SetupId::UNKNOWN)))?;
        let health = session.call(|client| client.health())?;
        let engine = match health.engine.as_str() {
            "rtl" => "firmware in QEMU, RTL in Verilator".into(),
            other => format!("{} engine", other.escape_debug()),
        };
        let done = format!("is up with {} core{}: {engine}", health.cores, if health.cores == 1 { "" } else { "s" });
        Ok(((session, health), done))
    })?;
    let curve = curve_for(|curve| health.curves.iter().any(|name| name == curve.name()));
    let issued = step("key authority", || {
        Ok((model.issue(Keygen { curve, ..Keygen::default() })?, format!("made keys for the model digits on {curve}")))
    })?;
    let stored = Stored(&session, format!("demo-{:08x}", rand::random::<u32>()));
    step("operator", || {
        let policy = SetPolicy { output: Output::Label, quota: Some(QUOTA) };
        session.call(|client| client.put_set(&stored.1, &issued.set.files(), policy))?;
        let bits = tables::present(&session, curve)?.context("the appliance has no table")?;
        Ok(((), format!("stored them, to give only labels; its table has 2^{bits} entries")))
    })?;
    let ciphertext = step("data owner", || {
        let ciphertext = issued.encryptor.encrypt(image)?;
        let (n, bytes) = (ciphertext.view().n(), count(ciphertext.as_bytes().len() as f64));
        Ok((ciphertext, format!("encrypted the image: {n} coordinates, {bytes} bytes")))
    })?;
    let (class, summary) = step("appliance", || {
        // A long encryption may have outlasted the connection, whose handshake is no part of a request.
        session.call(|client| client.health())?;
        let reply = session.call(|client| client.decrypt_set(&stored.1, ciphertext.as_bytes()))?;
        let Revealed::Label(class) = reply else { bail!("the appliance gave more than a label") };
        Ok(((class, session.summary(None, None, true)?), "found its label in constant time, without seeing it".into()))
    })?;
    let scores = model.scores(image)?;
    let expected = Model::prediction(&scores);
    ensure!(class == expected, "the appliance gave the label {class}, but the plaintext gives {expected}");

    let verdict = style(format!("The appliance reads {class}"));
    let verdict = if class == label { verdict.green() } else { verdict.red() }.bold();
    let mut lines = vec![String::new()];
    lines.extend(picture::draw(&Vec::from_iter(image.iter().map(|&level| level as u8)), &scores, class));
    lines.push(format!("\n{verdict}; test image {} is labelled {label}.", args.image));
    lines.push("The scores are computed here, in the clear: the appliance gives only the label.\n".into());
    if curve != Curve::DEFAULT {
        lines.push(format!("The curve is {curve}, of about 100 bits of security. The default,"));
        lines.push(format!("{}, needs wider cores than this appliance has.\n", Curve::DEFAULT));
    }
    lines.extend(costs::lines(&summary.stats.per(1), health.engine().chip, None));
    lines.extend(summary.request_ms.map(costs::request));
    lines.push("\nThe counts are measured in emulation. The derived time adds them up. The whole".into());
    lines.push("request is read from the rtl engine's simulated clock. No board was timed.".into());
    output::print_styled(lines.join("\n"))
}
