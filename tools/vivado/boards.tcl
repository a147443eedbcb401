# The boards. The vendor's board files set up their DDR, their pins and the peripherals' clocks.

proc board_of {config} {
    switch -- $config {
        zcu102 - zcu102-384 {
            return {part xczu9eg-ffvb1156-2-e files zcu102 uart UART0}
        }
        kv260 {
            return {part xck26-sfvc784-2LV-c files kv260_som uart UART1 carrier kv260_carrier:som240_1_connector:1.3}
        }
    }
    error "no board has the configuration \"$config\"; choose zcu102, zcu102-384 or kv260"
}

proc select_board {board} {
    set name [dict get $board files]
    set found [get_board_parts -quiet -latest_file_version xilinx.com:$name:*]
    if {[llength $found] == 0} {
        error "Vivado lacks the board files for $name: install them from Tools > Vivado Store"
    }
    set_property board_part [lindex $found 0] [current_project]
    # The KV260's Ethernet, card slot and UART are on its carrier.
    if {[dict exists $board carrier]} {
        set_property board_connections "som240_1_connector xilinx.com:[dict get $board carrier]" [current_project]
    }
}
