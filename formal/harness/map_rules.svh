// What the register map needs of the port before it. `registers` asserts these, and `register_map` assumes them.
`RULE(one_kind_at_a_time, !(dut.map_axiAr_valid && dut.map_axiW_valid))
`RULE(answers_are_taken, (dut.port.io_inner_r_valid -> dut.port.io_inner_r_ready) &&
    (dut.port.io_inner_b_valid -> dut.port.io_inner_b_ready))
