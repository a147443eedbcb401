# Vivado writes a bitstream whether or not the design meets its timing, so this decides.

# Writes the report, and fails unless every path is timed and no slack is negative.
proc require_timing {report} {
    report_timing_summary -max_paths 20 -file $report
    if {[llength [all_clocks]] == 0 || ![regexp {checking no_clock \(0\)} [check_timing -return_string]]} {
        error "some registers have no clock, so their timing is unknown: see $report"
    }
    set slacks [list \
        setup [get_property SLACK [get_timing_paths -setup -max_paths 1]] \
        hold [get_property SLACK [get_timing_paths -hold -max_paths 1]] \
        "pulse width" [get_property STATS.TPWS [get_runs impl_1]] \
    ]
    foreach {kind slack} $slacks {
        if {![string is double -strict $slack] || $slack < 0} {
            error "the $kind slack is \"$slack\" ns: see $report, or try a lower MHZ"
        }
        puts "The $kind slack is $slack ns"
    }
}
