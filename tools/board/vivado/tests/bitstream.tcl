# Runs `make bitstream` with a stand-in for Vivado, from the top of the checkout, after `make verilog`.

package require tcltest
namespace import tcltest::*
source tools/board/vivado/fabric.tcl

set scratch [exec mktemp -d]
set output "$scratch/with a space"

proc make {args} {
    exec make --silent bitstream VIVADO=tools/board/vivado/tests/vivado BOARD_OUTPUT=$::output {*}$args 2>@1
}

proc products {} {
    lsort [glob -nocomplain -tails -directory $::output *.bit *.xsa]
}

# Builds from the zcu102's generated files, after replacing some text in them.
proc build_with {replacements} {
    foreach {name source} {Fabric.v build/zcu102/Fabric.v scotopic.svd build/verilog/scotopic.svd} {
        makeFile [string map $replacements [read_text $source]] $name $::scratch
    }
    exec tools/board/vivado/tests/vivado -source tools/board/vivado/bitstream.tcl \
        -tclargs zcu102 210 $::scratch/Fabric.v $::scratch/scotopic.svd $::output 2>@1
}

foreach {config part} {
    zcu102 xczu9eg zcu102-384 xczu9eg kv260-384 xck26 kv260 xck26 zedboard xc7z020clg484 pynq-z2 xc7z020clg400
} {
    test builds-$config {each board gets its chip, its Verilog and its reports} -body {
        set log [make CONFIG=$config]
        list [regexp -- "-part $part.*build/$config/Fabric.v" $log] [lsort [glob -tails -directory $output *]]
    } -result {1 {hierarchy.txt model.v rules.txt scotopic.bit scotopic.xsa timing.txt utilisation.txt}}
}

test wiring {every input and every interface of the fabric are connected} -body {
    set pins {}
    foreach {- pin} [regexp -all -inline -line {^connect_\w+ (?:\S+ )?fabric/(\w+)} [make]] {
        lappend pins $pin
    }
    lsort $pins
} -result {aclk aresetn irq m_axi_commands m_axi_data_0 m_axi_data_1 m_axi_data_2 megahertz s_axi}

test address {the registers stand where the firmware's PAC looks for them} -body {
    regexp {Periph<fabric::RegisterBlock, (\w+)>} [read_text pac/src/lib.rs] -> base
    regexp -- "-offset [string map {_ {}} $base] -range 0x1000 \\S+ system/Data fabric/s_axi" [make]
} -result 1

test zynq7000 {the Zynq-7020 has one port to DDR, its own address and clock, and the narrower DSP} -body {
    set log [make CONFIG=zedboard]
    set pins [lmap {- pin} [regexp -all -inline -line {^connect_\w+ (?:\S+ )?fabric/(\w+)} $log] {set pin}]
    list [lsort $pins] [regexp {NARROWER.*OUT_FREQ 100\M.*-offset 0x40000000 -range 0x1000 } $log]
} -result {{aclk aresetn irq m_axi_ddr megahertz s_axi} 1}

foreach {setting message} {
    PRETEND_PLL=1800 {not at 1 GHz} PRETEND_ENABLED=0 {leave ENET0_PERIPHERAL off} MHZ=210 {from 50 to 150 MHz}
} {
    test zynq7000-refusal $setting -body {make CONFIG=pynq-z2 $setting} -returnCodes error -match glob -result *$message*
}

test clock {the default rate is the one behind the derived times} -body {
    regexp -line {^megahertz = (\d+)} [read_text boards.toml] -> megahertz
    regexp "CLKOUT1_REQUESTED_OUT_FREQ $megahertz\\M" [make]
} -result 1

test clock-setting {the firmware is told the rate that the clock is made at, and never a higher one} -body {
    regexp {CLKOUT1_REQUESTED_OUT_FREQ 166.7\M.*CONST_VAL 166\M} [make MHZ=166.7]
} -result 1

foreach {replacements message} {
    {m_axi_data_2_wlast m_axi_data_2_wend} {has no output m_axi_data_2_wlast}
    {{output wire          irq} {input wire irq}} {has no output irq}
    {{output wire          busy} {input wire busy}} {nothing drives the fabric's input busy}
    {<size>4096 <size>1073741824} {does not reach the registers at 0xa0000000}
} {
    test mismatch $message -body {build_with $replacements} -returnCodes error -match glob -result *$message*
}

foreach {setting message} {
    PRETEND_SETUP=-0.001 {the setup slack is "-0.001"}
    PRETEND_HOLD=-0.2 {the hold slack is "-0.2"}
    PRETEND_PULSE=-1.5 {the pulse width slack is "-1.5"}
    PRETEND_SETUP= {the setup slack is ""}
    PRETEND_UNCLOCKED=12 {some registers have no clock}
    PRETEND_DIFFERED=1 {does not agree with AMD's}
    PRETEND_CYCLES=0 {does not agree with AMD's}
    PRETEND_PROGRESS=40% {synth_1 failed}
    PRETEND_BOARDS= {lacks the board files for zcu102}
    PRETEND_ENABLED=0 {leave ENET3__PERIPHERAL off}
} {
    test failure "$setting leaves no bitstream, not even the last one" -setup make -body {
        list [catch {make $setting} log] [string match "*error: *$message*" $log] [products]
    } -result {1 1 {}}
}

foreach {setting message} {
    VIVADO=no-such-vivado {no-such-vivado is not on PATH}
    CONFIG=small {choose one of zcu102 zcu102-384 kv260-384 kv260}
    CONFIG=zcu104 {choose one of zcu102 zcu102-384 kv260-384 kv260}
    MHZ=50 {from 100 to 333 MHz}
    MHZ=fast {from 100 to 333 MHz}
} {
    test refusal $setting -body {make $setting} -returnCodes error -match glob -result *$message*
}

file delete -force $scratch
set failures $tcltest::numTests(Failed)
cleanupTests
exit [expr {$failures > 0}]
