# The block design: the processing system, one clock, one reset, and the fabric. A chip's file has what is its own.

proc add_ip {name ip settings} {
    set cell [create_bd_cell -type ip -vlnv xilinx.com:ip:$ip $name]
    configure $cell $settings
    return $cell
}

proc configure {cell settings} {
    set properties {}
    foreach {key value} $settings {
        lappend properties CONFIG.$key $value
    }
    if {[llength $properties] > 0} {
        set_property -dict $properties $cell
    }
}

proc wire {source args} {
    foreach sink $args {
        connect_bd_net [get_bd_pins $source] [get_bd_pins $sink]
    }
}

proc bus {master slave} {
    connect_bd_intf_net [get_bd_intf_pins $master] [get_bd_intf_pins $slave]
}

proc system_pin {role} {
    return system/[dict get $::pins $role]
}

proc check_address_map {map} {
    set base [dict get $map base]
    if {$base < [dict get $::reach start] || $base + [dict get $map bytes] > [dict get $::reach end]} {
        error "[dict get $::pins registers] does not reach the registers at $base"
    }
    set line [dict get $::reach interrupt]
    if {[dict get $map interrupt] != $line} {
        error "the first line of [dict get $::pins interrupt] is interrupt $line, not [dict get $map interrupt]"
    }
}

# Returns the name of the top module.
proc create_design {board map megahertz} {
    set base [dict get $map base]
    check_address_map $map
    create_bd_design appliance
    add_processing_system $board
    create_bd_cell -type module -reference Fabric fabric

    # The processing system only divides its PLLs by whole numbers, so an MMCM makes the rate. The
    # rate is then a part of the bitstream, whose timing is checked, and not of the first-stage loader.
    add_ip clock clk_wiz [list PRIM_SOURCE No_buffer USE_RESET false CLKOUT1_REQUESTED_OUT_FREQ $megahertz]
    add_ip rate xlconstant [list CONST_WIDTH 9 CONST_VAL [expr {int($megahertz)}]]
    add_ip reset proc_sys_reset {}
    add_ip bridge smartconnect {NUM_SI 1 NUM_MI 1}
    wire rate/dout fabric/megahertz
    wire [system_pin clock] clock/clk_in1
    wire clock/clk_out1 fabric/aclk bridge/aclk reset/slowest_sync_clk [system_pin registers_clock]

    # This holds the reset for more than the 16 cycles that the fabric needs.
    wire [system_pin reset] reset/ext_reset_in
    wire clock/locked reset/dcm_locked
    wire reset/interconnect_aresetn bridge/aresetn
    wire reset/peripheral_aresetn fabric/aresetn

    wire fabric/irq [system_pin interrupt]
    bus [system_pin registers] bridge/S00_AXI
    bus bridge/M00_AXI fabric/s_axi

    assign_bd_address -offset $base -range [format 0x%x [dict get $map bytes]] \
        -target_address_space [get_bd_addr_spaces system/Data] [get_bd_addr_segs fabric/s_axi/reg0]
    connect_ports

    validate_bd_design
    save_bd_design
    set design [get_files appliance.bd]
    # One synthesis run, which sees the real clock.
    set_property synth_checkpoint_mode None $design
    generate_target all $design
    make_wrapper -top -import -files $design
    return appliance_wrapper
}
