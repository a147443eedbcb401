# The Zynq UltraScale+'s part of the block design.

set dsp DSP48E2
set overheating OVERTEMPSHUTDOWN
set pins {
    clock pl_clk0 reset pl_resetn0 interrupt pl_ps_irq0 registers M_AXI_HPM0_FPD registers_clock maxihpm0_fpd_aclk
}

# The HP port of each of the fabric's masters. HP1 and HP2 share a port of the DDR controller, so one takes the commands.
set hp_ports {m_axi_data_0 0 m_axi_data_1 1 m_axi_commands 2 m_axi_data_2 3}

# The addresses that the registers' port reaches, and the interrupt pin's first line.
set reach {start 0xa0000000 end 0xb0000000 interrupt 121}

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

proc connect_ports {} {
    dict for {master port} $::hp_ports {
        wire clock/clk_out1 system/saxihp${port}_fpd_aclk
        bus fabric/$master system/S_AXI_HP${port}_FPD
        # The firmware's DMA window lies in the low 2 GiB.
        assign_bd_address -offset 0 -range 0x80000000 -target_address_space [get_bd_addr_spaces fabric/$master] \
            [get_bd_addr_segs system/SAXIGP[expr {$port + 2}]/HP${port}_DDR_LOW]
    }
}
