//! Where the cycles of a multiplication go in the simulator, pass by pass. No timing depends on the data, so all of it
//! is zero.

use std::ops::Range;
use std::rc::Rc;

use scotopic_compute::fabric::{Completion, Fabric};
use scotopic_compute::{Error, Options, Request};
use scotopic_isa::{Config, Destination, Source};
use scotopic_lattice::SCHEME;
use scotopic_lattice_host::parameters::YASHE_SETS;
use scotopic_lattice_host::routes::{BFV_MULTIPLY, YASHE_MULTIPLY};
use scotopic_lattice_host::{Kind, Label, Parameters, bfv};
use scotopic_model::{Activity, Span};
use scotopic_protocol::SetupId;
use scotopic_simulated::{Simulated, Tap, Tapped, finish};

/// Prints a row for each pass of each job.
struct Observed;

/// A pass starts by loading its lists behind the library.
fn starts_pass(span: &Span) -> bool {
    matches!(span.activity, Activity::Copy { from: Source::Ddr(_), to: Destination::Program { address: 1.., .. }, .. })
}

impl Tap for Observed {
    fn run(&mut self, fabric: &mut Simulated, commands: Range<usize>, cycle_limit: u32) -> Completion {
        let completion = fabric.run(commands, cycle_limit);
        for pass in fabric.machine().spans().chunk_by(|_, next| !starts_pass(next)).skip(1) {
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
    let (key_file, body) = (key_file?.into(), text?.repeat(2).into());
    let mut fabric = Simulated::new(Config::named("zcu102").expect("the headline configuration"));
    let kind = SCHEME.keys.iter().find(|kind| kind.name == key.name()).expect("a key of the scheme");
    let key = Some(Rc::new(finish(&mut fabric, b"", |cores| (kind.load)(cores, key_file))?));
    let route = SCHEME.routes.iter().find(|route| route.path == path).expect("a route of the scheme");
    println!("{path}, {parameters}\n    cycles  DDR words  sequencer      cores");
    let (before, mut fabric) = (fabric.cycles(), Tapped { fabric, tap: Observed });
    finish(&mut fabric, b"", |cores| (route.run)(cores, Request { key, options: Options::default(), body }))?;
    println!("{:>10} in all", fabric.fabric.cycles() - before);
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
