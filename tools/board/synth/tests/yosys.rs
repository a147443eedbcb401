//! The checks, on what Yosys really makes of small designs.

use std::path::Path;

use scotopic_isa::Width::W256;
use scotopic_synth::budget::Resources;
use scotopic_synth::depth::measure;
use scotopic_synth::netlist::Netlist;

#[test]
fn sound_designs_pass_and_deep_ones_fail() {
    let yosys = Path::new("../../../.tools/bin/yosys");
    let directory = Path::new("../../../build/synth-samples");
    let netlist = Netlist::synthesise(yosys, Path::new("tests/samples.v"), "Samples", directory).unwrap();
    let passes = |module| measure(&netlist, module, W256).unwrap().violations.is_empty();
    assert_eq!(["OneAddition", "TwoPipelinedAdditions", "MultiplyAdd"].map(passes), [true; 3]);
    assert_eq!(["DoubleWidthAddition", "TwoAdditions", "TwoProducts", "Samples"].map(passes), [false; 4]);

    assert_eq!(measure(&netlist, "OneAddition", W256).unwrap().deepest[0].depth.carry_bits, 256);
    let pipelined = Resources { luts: 512, flip_flops: 256, ..Resources::default() };
    assert_eq!(Resources::of(&netlist, "TwoPipelinedAdditions").unwrap(), pipelined);
    assert_eq!(Resources::of(&netlist, "Samples").unwrap().dsps, 3);
}
