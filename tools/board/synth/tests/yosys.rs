//! The checks, on what Yosys really makes of small designs.

use std::path::Path;

use scotopic_synth::budget::Resources;
use scotopic_synth::delays::{Delays, Routing};
use scotopic_synth::netlist::Netlist;
use scotopic_synth::timing::Design;

#[test]
fn periods_and_resources_follow_the_design() {
    let yosys = Path::new("../../../.tools/bin/yosys");
    let directory = Path::new("../../../build/synth-samples");
    let netlist = Netlist::synthesise(yosys, Path::new("tests/samples.v"), "Samples", "xcup", directory).unwrap();
    let period = |module| {
        Design::new(&netlist, module, Delays::ULTRASCALE).unwrap().worst_paths(Routing::PLAIN, 1).unwrap()[0].period
    };
    let one = period("OneAddition");
    assert!((period("DoubleWidthAddition") - one - 32.0 * 49.0).abs() < 1.0);
    assert!(period("TwoAdditions") > one + 32.0 * 49.0 && period("TwoPipelinedAdditions") <= one);
    assert!(period("TwoProducts") > 2.0 * 1510.0 && period("MultiplyAdd") < period("TwoProducts"));
    assert!(period("OpenCascade") > 2.0 * 1510.0 && (1510.0..2.0 * 1510.0).contains(&period("HeldCascade")));

    let pipelined = Resources { luts: 512, flip_flops: 256, ..Resources::default() };
    assert_eq!(Resources::of(&netlist, "TwoPipelinedAdditions").unwrap(), pipelined);
    assert_eq!(Resources::of(&netlist, "Samples").unwrap().dsps, 7);
}
