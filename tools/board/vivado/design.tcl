# The block design: the processing system, one clock, one reset, and the fabric on five AXI ports.

# The HP port of each of the fabric's masters. HP1 and HP2 share a port of the DDR controller, so one takes the commands.
set hp_ports {m_axi_data_0 0 m_axi_data_1 1 m_axi_commands 2 m_axi_data_2 3}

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

proc add_processing_system {board} {
    set system [add_ip system zynq_ultra_ps_e {}]
    apply_bd_automation -rule xilinx.com:bd_rule:zynq_ultra_ps_e -config {apply_board_preset 1} $system
    # GP0 is HPM0_FPD, and S_AXI_GP2 to GP5 are HP0_FPD to HP3_FPD, which the firmware resets with the fabric.
    foreach port {2 3 4 5} {
        configure $system [list PSU__USE__S_AXI_GP$port 1 PSU__SAXIGP${port}__DATA_WIDTH 128]
    }
    configure $system {
        PSU__USE__M_AXI_GP0 1 PSU__MAXIGP0__DATA_WIDTH 128 PSU__USE__M_AXI_GP1 0 PSU__USE__M_AXI_GP2 0
        PSU__USE__IRQ0 1 PSU__USE__FABRIC__RST 1 PSU__NUM_FABRIC_RESETS 1
        PSU__FPGA_PL0_ENABLE 1 PSU__CRL_APB__PL0_REF_CTRL__FREQMHZ 100
    }
    foreach device [list ENET3__PERIPHERAL ENET3__GRP_MDIO SD1__PERIPHERAL UART[dict get $board uart]__PERIPHERAL] {
        if {[get_property CONFIG.PSU__${device}__ENABLE $system] != 1} {
            error "the board files leave $device off, and the firmware needs it"
        }
    }
}

# Returns the name of the top module.
proc create_design {board map megahertz} {
    set base [dict get $map base]
    if {$base < 0xa0000000 || $base + [dict get $map bytes] > 0xb0000000} {
        error "HPM0_FPD does not reach the registers at $base"
    }
    if {[dict get $map interrupt] != 121} {
        error "the first line of pl_ps_irq0 is interrupt 121, not [dict get $map interrupt]"
    }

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
    wire system/pl_clk0 clock/clk_in1
    wire clock/clk_out1 fabric/aclk bridge/aclk reset/slowest_sync_clk system/maxihpm0_fpd_aclk

    # This holds the reset for more than the 16 cycles that the fabric needs.
    wire system/pl_resetn0 reset/ext_reset_in
    wire clock/locked reset/dcm_locked
    wire reset/interconnect_aresetn bridge/aresetn
    wire reset/peripheral_aresetn fabric/aresetn

    wire fabric/irq system/pl_ps_irq0
    bus system/M_AXI_HPM0_FPD bridge/S00_AXI
    bus bridge/M00_AXI fabric/s_axi

    assign_bd_address -offset $base -range [format 0x%x [dict get $map bytes]] \
        -target_address_space [get_bd_addr_spaces system/Data] [get_bd_addr_segs fabric/s_axi/reg0]
    dict for {master port} $::hp_ports {
        wire clock/clk_out1 system/saxihp${port}_fpd_aclk
        bus fabric/$master system/S_AXI_HP${port}_FPD
        # The firmware's DMA window lies in the low 2 GiB.
        assign_bd_address -offset 0 -range 0x80000000 -target_address_space [get_bd_addr_spaces fabric/$master] \
            [get_bd_addr_segs system/SAXIGP[expr {$port + 2}]/HP${port}_DDR_LOW]
    }

    validate_bd_design
    save_bd_design
    set design [get_files appliance.bd]
    # One synthesis run, which sees the real clock.
    set_property synth_checkpoint_mode None $design
    generate_target all $design
    make_wrapper -top -import -files $design
    return appliance_wrapper
}
