# What `make verilog` says about the fabric: its ports in the Verilog, and its registers' size in the SVD.

proc read_text {path} {
    set channel [open $path]
    set text [read $channel]
    close $channel
    return $text
}

# A dictionary from each port of the top module to its direction.
proc read_ports {verilog} {
    if {![regexp {module Fabric \(([^)]*)\)} [read_text $verilog] -> header]} {
        error "$verilog has no module Fabric"
    }
    set ports {}
    foreach {- direction name} [regexp -all -inline {(input|output)\s+\w+\s+(?:\[\d+:0\]\s+)?(\w+)} $header] {
        dict set ports $name $direction
    }
    return $ports
}

# The ports that the design needs, with their directions. Vivado finds an AXI interface by these names.
proc wanted_ports {} {
    set ports {aclk input aresetn input megahertz input irq output}
    set from_master {awvalid awaddr awprot wvalid wdata wstrb bready arvalid araddr arprot rready}
    set from_slave {awready wready bvalid bresp arready rvalid rdata rresp}
    set interfaces [list s_axi input $from_master s_axi output $from_slave]
    lappend from_master awlen awsize awburst awcache wlast arlen arsize arburst arcache
    lappend from_slave rlast
    foreach master [dict keys $::hp_ports] {
        # Commands are only read.
        set channels [expr {$master eq "m_axi_commands" ? "^a?r" : ""}]
        lappend interfaces $master output [lsearch -all -inline -regexp $from_master $channels]
        lappend interfaces $master input [lsearch -all -inline -regexp $from_slave $channels]
    }
    foreach {prefix direction names} $interfaces {
        foreach name $names {
            dict set ports ${prefix}_$name $direction
        }
    }
    return $ports
}

# Vivado would tie a missing or unknown input low, with no more than a warning.
proc check_ports {ports} {
    set wanted [wanted_ports]
    dict for {name direction} $wanted {
        if {![dict exists $ports $name] || [dict get $ports $name] ne $direction} {
            error "the fabric has no $direction $name"
        }
    }
    dict for {name direction} $ports {
        if {$direction eq "input" && ![dict exists $wanted $name]} {
            error "nothing drives the fabric's input $name"
        }
    }
}

# The registers' base address and size, and the interrupt's number.
proc read_address_map {svd board} {
    if {![regexp {<addressBlock>\s*<offset>0</offset>\s*<size>(\d+)} [read_text $svd] -> bytes]} {
        error "$svd does not give the size of the fabric's registers"
    }
    return [dict create base [dict get $board registers] bytes $bytes interrupt [dict get $board interrupt]]
}
