//! Where the cycles of a multiplication go in the simulator, pass by pass. No timing depends on the data, so all of it
//! is zero.

use std::ops::Range;
use std::rc::Rc;

use scotopic_compute::fabric::{Completion, Fabric};
use scotopic_compute::{Accelerator, Error, Request};
use scotopic_isa::{Config, Destination, Source};
use scotopic_lattice::SCHEME;
use scotopic_lattice_host::parameters::YASHE_SETS;
use scotopic_lattice_host::routes::{BFV_MULTIPLY, YASHE_MULTIPLY};
use scotopic_lattice_host::{Kind, Label, Parameters, bfv};
use scotopic_protocol::SetupId;
use scotopic_simulated::{Simulated, Tap, Tapped, finish};
use scotopic_simulator::{Activity, Span};

/// Prints a row for each pass of each job, once it is on.
#[derive(Default)]
struct Observed {
    is_on: bool,
}

/// A pass starts by loading its lists behind the library.
fn starts_pass(span: &Span) -> bool {
    matches!(span.activity, Activity::Copy { from: Source::Ddr(_), to: Destination::Program { address: 1.., .. }, .. })
}

impl Tap for Observed {
    fn run(&mut self, fabric: &mut Simulated, commands: Range<usize>, cycle_limit: u32) -> Completion {
        let completion = fabric.run(commands, cycle_limit);
        for pass in fabric.machine().spans().chunk_by(|_, next| !starts_pass(next)).skip(1).filter(|_| self.is_on) {
            let cycles = pass[pass.len() - 1].cycles.end - pass[0].cycles.start;
            let (mut words, mut copying, mut computing) = (0, 0, 0);
            for Span { cycles, activity } in pass {
                let length = cycles.end - cycles.start;
                match *activity {
                    Activity::Run { .. } => computing += length,
                    Activity::Copy { from, to, length: rows } => {
                        copying += length;
                        if matches!((from, to), (Source::Ddr(_), _) | (_, Destination::Ddr(_))) {
                            words += u64::from(rows);
                        }
                    }
                }
            }
            let (copying, computing) =
                (100 * copying / cycles, 100 * computing / cycles / fabric.geometry().cores as u64);
            println!("{cycles:>10} {words:>10} {copying:>9}% {computing:>9}%");
        }
        completion
    }
}

fn observe(path: &str, [key, text]: [Kind; 2], parameters: Parameters) -> Result<(), Error> {
    let labels = [key, text].map(|kind| Label { kind, setup: SetupId::UNKNOWN, parameters });
    let [key_file, text] = labels.map(|label| label.write(&vec![0; label.bytes()]));
    let (key_file, body) = (key_file?.into(), text?.repeat(2));
    let fabric =
        &Accelerator::new(Tapped::<Observed>::new(Config::named("zcu102").expect("the papers' configuration")));
    let key = Rc::new(finish(fabric, b"", |cores| SCHEME.load(cores, key_file).expect("a key of the scheme"))?);
    println!("{path}, {parameters}\n    cycles  DDR words  sequencer      cores");
    fabric.inspect(|observed: &mut Tapped<Observed>| observed.is_on = true);
    let (before, request) = (fabric.counts(), Request::new(Some(key), body));
    finish(fabric, b"", |cores| SCHEME.compute(path, cores, request).expect("a route of the scheme"))?;
    println!("{:>10} in all", (fabric.counts() - before).fabric_cycles);
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    observe(
        YASHE_MULTIPLY,
        [Kind::YasheEvaluationKey, Kind::YasheCiphertext],
        Parameters::yashe(&YASHE_SETS[1], 1024)?,
    )?;
    for degree in [4096, 8192] {
        let parameters = bfv::Context::standard(degree, 65537)?.parameters;
        observe(BFV_MULTIPLY, [Kind::BfvRelinearisationKey, Kind::BfvCiphertext], parameters)?;
    }
    Ok(())
}
