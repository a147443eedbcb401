# The boards of boards.toml.

set boards_file [file join [file dirname [file normalize [info script]]] .. .. .. boards.toml]

# A dictionary from the name of each table to its keys and values.
proc read_tables {path} {
    set tables {}
    foreach line [split [read_text $path] \n] {
        regexp {^\[(.*)\]$} $line -> table
        if {[regexp {^(\w+) = "?([^"]*)} $line -> key value]} {
            dict set tables $table $key $value
        }
    }
    return $tables
}

proc board_of {config} {
    set tables [read_tables $::boards_file]
    if {![dict exists $tables configs.$config board]} {
        error "boards.toml gives the configuration \"$config\" no board"
    }
    # It has its chip's keys too.
    set board [dict get $tables boards.[dict get $tables configs.$config board]]
    return [dict merge [dict get $tables chips.[dict get $board chip]] $board]
}

proc select_board {board} {
    set name [dict get $board files]
    set found [get_board_parts -quiet -latest_file_version $name:*]
    if {[llength $found] == 0} {
        error "Vivado lacks the board files for [lindex [split $name :] 1]: install them from Tools > Vivado Store, or from its maker"
    }
    set_property board_part [lindex $found 0] [current_project]
    if {[dict exists $board carrier]} {
        set_property board_connections "som240_1_connector xilinx.com:[dict get $board carrier]" [current_project]
    }
}
