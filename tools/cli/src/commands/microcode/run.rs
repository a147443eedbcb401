//! `scotopic microcode run`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use num_bigint::BigUint;
use scotopic_compiler::{Source, modulus_rows, power_of_two, word};
use scotopic_emulator::{Engine, Error, KernelRun};
use scotopic_isa::boards::DEFAULT_CONFIG;
use scotopic_isa::{Call, Config, DATA_WORDS, Event, Operand, Status, Trace};

use crate::files::{self, Output};
use crate::{arguments, output};

/// The data memory is in four such parts: the kernel's own, and one for each base.
const PART_WORDS: usize = DATA_WORDS / 4;
const BASES: [&str; 3] = ["x", "y", "z"];

#[derive(clap::Args)]
pub struct Args {
    /// Assembly, as `microcode disassemble` prints it
    file: PathBuf,
    /// An odd number, in decimal or with 0x
    #[arg(long, value_name = "P", value_parser = integer)]
    modulus: BigUint,
    /// The words from the base x on
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', value_parser = integer)]
    x: Vec<BigUint>,
    /// The words from the base y on
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', value_parser = integer)]
    y: Vec<BigUint>,
    /// Put those into Montgomery form, and take the results out of it
    #[arg(long)]
    montgomery: bool,
    /// The label to start at [default: the first instruction]
    #[arg(long, value_name = "LABEL")]
    entry: Option<String>,
    /// How often to repeat the call
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=Call::MAX_COUNT as i64))]
    count: u16,
    /// model: the simulator. rtl: the RTL in Verilator
    #[arg(long, default_value = "model", value_parser = arguments::engine())]
    engine: Engine,
    /// The hardware configuration, which sets a word's width
    #[arg(long, value_name = "NAME", default_value = DEFAULT_CONFIG)]
    config: String,
    /// Write the fabric's waveform to an FST file (rtl engine)
    #[arg(long, value_name = "FILE")]
    waveform: Option<PathBuf>,
    /// Replace the waveform if it exists
    #[arg(long)]
    force: bool,
}

fn integer(text: &str) -> Result<BigUint, &'static str> {
    let text = text.trim().to_lowercase();
    let (digits, radix) = text.strip_prefix("0x").map_or((&*text, 10), |digits| (digits, 16));
    BigUint::parse_bytes(digits.as_bytes(), radix).ok_or("not an integer from zero up, in decimal or with 0x")
}

pub fn run(args: Args) -> Result<()> {
    let Args { modulus, montgomery, engine, .. } = &args;
    let kernel = args.kernel()?;
    // The simulator finds at once a fault on which Verilator would spend minutes.
    let mut outcome = kernel.on(Engine::Model, None)?;
    if outcome.status == Status::Done && (*engine == Engine::Rtl || args.waveform.is_some()) {
        ensure!(*engine == Engine::Rtl, "--waveform needs --engine rtl");
        let waveform = args.waveform.as_ref().map(|path| Output::new(path, args.force)?.into_log()).transpose()?;
        outcome = kernel.on(*engine, waveform.as_deref())?;
    }
    let hint = match outcome.status {
        Status::BadInstruction => ": it ran past its last instruction, so a `ret` is missing".into(),
        Status::Timeout => format!(": the limit is {} cycles", KernelRun::MAX_CYCLES),
        _ => String::new(),
    };
    ensure!(outcome.status == Status::Done, "the kernel ended with {}{hint}", outcome.status.name());

    let (width, written) = (kernel.config.width, written(&kernel));
    let unit = power_of_two(width.radix_bits()).modinv(modulus).context("the modulus is even")?;
    let words = outcome.data.chunks(width.limbs()).zip(kernel.data.chunks(width.limbs()));
    for (address, (after, before)) in words.enumerate().skip(PART_WORDS) {
        if after != before || written.contains(&address) {
            let value = after.iter().rev().fold(BigUint::ZERO, |high, &limb| (high << 64) + limb);
            let value = if *montgomery { value * &unit % modulus } else { value };
            output::print(format_args!("{}[{}] = {value}", BASES[address / PART_WORDS - 1], address % PART_WORDS))?;
        }
    }
    let (cycles, slots) = (outcome.core_cycles, outcome.multiplier_slots);
    output::note(format_args!("{cycles} cycles and {slots} multiplier slots, counted on the {engine} engine"));
    Ok(())
}

impl Args {
    fn kernel(&self) -> Result<KernelRun> {
        let config = Config::named(&self.config).ok_or_else(|| Error::UnknownConfig(self.config.clone()))?;
        let (width, modulus) = (config.width, &self.modulus);
        let fits = |value: &BigUint| value.bits() <= width.bits() as u64;
        ensure!(modulus.bit(0) && modulus.bits() > 1, "the modulus must be odd, and above one");
        ensure!(fits(modulus), "the modulus has more than the {} bits of a word of {}", width.bits(), config.name);
        let source = files::parse(&self.file, |bytes| {
            scotopic_text::decode(bytes)?.parse::<Source>().map_err(|cause| anyhow!(cause))
        })?;
        let entry = |label: &String| source.address(label).with_context(|| format!("there is no label {label:?}"));
        let target = self.entry.as_ref().map_or(Ok(0), entry)?;

        let mut data = vec![0; DATA_WORDS * width.limbs()];
        let parts = data.chunks_mut(PART_WORDS * width.limbs()).skip(1);
        for ((name, values), part) in BASES.iter().zip([&self.x, &self.y]).zip(parts) {
            ensure!(values.len() <= PART_WORDS, "--{name} takes at most {PART_WORDS} words");
            ensure!(values.iter().all(fits), "--{name} has a value of more than {} bits", width.bits());
            for (value, limbs) in values.iter().zip(part.chunks_mut(width.limbs())) {
                let value = if self.montgomery { &((value << width.radix_bits()) % modulus) } else { value };
                limbs.copy_from_slice(&word(width, value));
            }
        }
        let call = Call { target, bases: [1, 2, 3].map(|part| Operand::at(part * PART_WORDS)), count: self.count };
        Ok(KernelRun { config, program: source.program, modulus: modulus_rows(width, modulus), data, call })
    }
}

/// The addresses that it writes, apart from those that a secret offset moves.
fn written(kernel: &KernelRun) -> BTreeSet<usize> {
    let program: Vec<_> = kernel.program.iter().copied().map(Some).collect();
    let destination = |event| match event {
        Ok(Event::Arithmetic(it) | Event::Indexed(it, [false, ..])) if it.writes() => Some(it.dst),
        _ => None,
    };
    Trace::new(&program, kernel.call).filter_map(destination).collect()
}
