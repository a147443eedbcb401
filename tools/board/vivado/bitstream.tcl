# Builds a bitstream, or fails on negative slack. `make bitstream` runs it in Vivado's batch mode.
# Arguments: CONFIG MEGAHERTZ VERILOG SVD OUTPUT_FOLDER. Vivado's Tcl is 8.5.

set here [file dirname [file normalize [info script]]]
foreach part {boards fabric design dsp timing} {
    source [file join $here $part.tcl]
}

proc finish_run {run args} {
    launch_runs $run {*}$args -jobs 4
    wait_on_run $run
    if {[get_property PROGRESS [get_runs $run]] ne "100%"} {
        error "$run failed: see its runme.log in [get_property DIRECTORY [get_runs $run]]"
    }
}

proc build {config megahertz verilog svd output} {
    global here
    set board [board_of $config]
    # The chip's part of the design.
    uplevel #0 [list source [file join $here [dict get $board chip].tcl]]
    lassign [list [dict get $board slowest_megahertz] [dict get $board fastest_megahertz]] least most
    if {![string is double -strict $megahertz] || !($megahertz >= $least && $megahertz <= $most)} {
        error "the fabric's clock must be from $least to $most MHz, not \"$megahertz\""
    }
    check_ports [read_ports $verilog]
    set map [read_address_map $svd $board]

    # A failed build must not leave the last one's products to be packed.
    file mkdir $output
    set product [file join $output scotopic]
    file delete $product.bit $product.xsa

    create_project -force scotopic [file join $output project] -part [dict get $board part]
    select_board $board
    check_dsp_model $::dsp [file join $here ../../../spinal/primitives] $output
    add_files -norecurse [list $verilog]
    add_files -norecurse -fileset constrs_1 [list [file join $here fabric.xdc]]
    update_compile_order -fileset sources_1
    set_property top [create_design $board $map $megahertz] [current_fileset]

    finish_run synth_1
    set_property strategy Performance_ExplorePostRoutePhysOpt [get_runs impl_1]
    finish_run impl_1
    open_run impl_1
    report_utilization -file [file join $output utilisation.txt]
    report_utilization -hierarchical -hierarchical_depth 5 -file [file join $output hierarchy.txt]
    report_drc -file [file join $output rules.txt]
    require_timing [file join $output timing.txt]

    # Many multipliers can switch in every cycle, and no firmware watches the temperature.
    set_property BITSTREAM.CONFIG.$::overheating ENABLE [current_design]
    write_hw_platform -fixed -force $product.xsa
    write_bitstream -force $product.bit
    puts "Wrote $product.bit and $product.xsa"
}

if {[catch {build {*}$argv} message]} {
    puts stderr "error: $message"
    exit 1
}
