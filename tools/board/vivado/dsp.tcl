# The simulations and proofs read our own model of the DSP48E2. This holds that model to AMD's.

proc check_dsp_model {primitives output} {
    set model [file join $output model.v]
    set channel [open $model w]
    puts $channel [string map {"module DSP48E2" "module Model"} [read_text [file join $primitives DSP48E2.v]]]
    close $channel
    add_files -norecurse -fileset sim_1 [list $model [file join $primitives dsp_bench.sv]]
    set_property -dict {top dsp_bench verilog_define AMD xsim.simulate.runtime 0ns} [get_filesets sim_1]

    launch_simulation
    add_force /dsp_bench/clock 0 {1 5ns} -repeat_every 10ns
    run 100us
    set differed [get_value -radix unsigned /dsp_bench/differed]
    set cycles [get_value -radix unsigned /dsp_bench/cycles]
    close_sim -force
    if {$differed ne "0" || $cycles < 9000} {
        error "our model of the DSP48E2 does not agree with AMD's in $cycles cycles, so no proof speaks for this chip"
    }
    puts "Our model of the DSP48E2 agreed with AMD's for $cycles cycles"
}
