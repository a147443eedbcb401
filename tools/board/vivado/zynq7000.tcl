# The Zynq-7000's part of the block design.

set dsp DSP48E1
set overheating OVERTEMPPOWERDOWN
set pins {clock FCLK_CLK0 reset FCLK_RESET0_N interrupt IRQ_F2P registers M_AXI_GP0 registers_clock M_AXI_GP0_ACLK}
set hp_ports {m_axi_ddr 0}

# The addresses that the registers' port reaches, and the interrupt pin's first line.
set reach {start 0x40000000 end 0x80000000 interrupt 61}

proc add_processing_system {board} {
    set system [add_ip system processing_system7 {}]
    apply_bd_automation -rule xilinx.com:bd_rule:processing_system7 \
        -config {make_external "FIXED_IO, DDR" apply_board_preset 1 Master Disable Slave Disable} $system
    configure $system {
        PCW_USE_M_AXI_GP0 1 PCW_USE_S_AXI_HP0 1 PCW_S_AXI_HP0_DATA_WIDTH 64
        PCW_USE_FABRIC_INTERRUPT 1 PCW_IRQ_F2P_INTR 1 PCW_EN_CLK0_PORT 1 PCW_EN_RST0_PORT 1
        PCW_FPGA0_PERIPHERAL_FREQMHZ 100 PCW_SDIO_PERIPHERAL_FREQMHZ 100
    }
    foreach device [list ENET0_PERIPHERAL ENET0_GRP_MDIO SD0_PERIPHERAL UART[dict get $board uart]_PERIPHERAL] {
        if {[get_property CONFIG.PCW_${device}_ENABLE $system] != 1} {
            error "the board files leave $device off, and the firmware needs it"
        }
    }
    if {[get_property CONFIG.PCW_IO_IO_PLL_FREQMHZ $system] != 1000} {
        error "the I/O PLL is not at 1 GHz, from which the firmware works out its timer's rate"
    }
}

proc connect_ports {} {
    configure [get_bd_intf_pins fabric/m_axi_ddr] {PROTOCOL AXI3 MAX_BURST_LENGTH 16}
    wire clock/clk_out1 system/S_AXI_HP0_ACLK
    bus fabric/m_axi_ddr system/S_AXI_HP0
    assign_bd_address -offset 0 -range 0x20000000 -target_address_space [get_bd_addr_spaces fabric/m_axi_ddr] \
        [get_bd_addr_segs system/S_AXI_HP0/HP0_DDR_LOWOCM]
}
