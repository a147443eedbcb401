# The design uses no pin of the programmable logic and crosses no clocks. The processing system's IP
# constrains pl_clk0, and Vivado derives the fabric's clock from that through the MMCM.

# Two images must fit the boot partition.
set_property BITSTREAM.GENERAL.COMPRESS TRUE [current_design]
# Thousands of multipliers can switch in every cycle, and no firmware watches the temperature.
set_property BITSTREAM.CONFIG.OVERTEMPSHUTDOWN ENABLE [current_design]
