//! Where the cycles of a multiplication, or of a matrix's product, go in the simulator, pass by pass. No timing depends
//! on the data, so the operands are zero.

use std::ops::Range;
use std::rc::Rc;

use rand::rngs::OsRng;
use scotopic_compute::fabric::{Completion, Fabric};
use scotopic_compute::{Accelerator, Bytes, Error, Request};
use scotopic_isa::{Config, Destination, Source};
use scotopic_lattice::SCHEME;
use scotopic_lattice_host::circuit::{Operand, Plain, compile};
use scotopic_lattice_host::parameters::YASHE_SETS;
use scotopic_lattice_host::routes::{BFV_EVALUATE, BFV_MULTIPLY, YASHE_MULTIPLY};
use scotopic_lattice_host::{Bound, Contents, Kind, Label, Packing, Parameters, bfv};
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

fn zero(kind: Kind, parameters: Parameters, contents: Option<Contents>) -> Result<Vec<u8>, Error> {
    let label = Label { kind, setup: SetupId::UNKNOWN, parameters };
    label.write_with(contents, &vec![0; label.bytes()])
}

fn multiplication(path: &str, [key, text]: [Kind; 2], parameters: Parameters) -> Result<(), Error> {
    observe(path, parameters, zero(key, parameters, None)?.into(), zero(text, parameters, None)?.repeat(2))
}

fn matrix(side: usize) -> Result<(), Box<dyn std::error::Error>> {
    let context = bfv::Context::for_results(4096, 1 << 21)?;
    let (secret, mut scheme) = (context.generate(&mut OsRng)?.secret, bfv::Evaluator::new(&context, Packing::Slots));
    scheme.add_rotation_key(&context.rotation_key(&context.secret_key(&secret)?, &mut OsRng)?)?;
    let (m, x) = (Operand::Plain(Plain::Matrix(vec![vec![0; side]; side])), Operand::Encrypted(Some(side)));
    let circuit = compile("m @ x", &[("m".into(), m), ("x".into(), x)].into(), &scheme, false)?;
    let contents = Contents { packing: Packing::Slots, bound: Some(Bound { magnitude: 1, length: side }) };
    let body = zero(Kind::BfvCiphertext, context.parameters, Some(contents))?;
    Ok(observe(BFV_EVALUATE, context.parameters, circuit.into(), body)?)
}

fn observe(path: &str, parameters: Parameters, key_file: Bytes, body: Vec<u8>) -> Result<(), Error> {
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
    multiplication(
        YASHE_MULTIPLY,
        [Kind::YasheEvaluationKey, Kind::YasheCiphertext],
        Parameters::yashe(&YASHE_SETS[1], 1024)?,
    )?;
    for degree in [4096, 8192] {
        let parameters = bfv::Context::standard(degree, 65537)?.parameters;
        multiplication(BFV_MULTIPLY, [Kind::BfvRelinearisationKey, Kind::BfvCiphertext], parameters)?;
    }
    matrix(64)
}
