# The simulations and proofs read our own models of the DSPs. This holds one to AMD's.

proc check_dsp_model {dsp primitives output} {
    set model [file join $output model.v]
    set channel [open $model w]
    foreach name {DSP48E1 DSP48E2} {
        puts $channel [string map {DSP48 Model} [read_text [file join $primitives $name.v]]]
    }
    close $channel
    add_files -norecurse -fileset sim_1 [list $model [file join $primitives dsp_bench.sv]]
    set define [expr {$dsp eq "DSP48E2" ? "WIDER" : "NARROWER"}]
    set_property -dict [list top dsp_bench verilog_define $define xsim.simulate.runtime 0ns] [get_filesets sim_1]

    launch_simulation
    add_force /dsp_bench/clock 0 {1 5ns} -repeat_every 10ns
    run 100us
    set differed [get_value -radix unsigned /dsp_bench/differed]
    set cycles [get_value -radix unsigned /dsp_bench/cycles]
    close_sim -force
    if {$differed ne "0" || $cycles < 9000} {
        error "our model of the $dsp does not agree with AMD's in $cycles cycles, so no proof speaks for this chip"
    }
    puts "Our model of the $dsp agreed with AMD's for $cycles cycles"
}
