# The design uses no pin of the programmable logic and crosses no clocks. The processing system's IP
# constrains its clock, and Vivado derives the fabric's clock from that through the MMCM.

# Two images must fit the boot partition.
set_property BITSTREAM.GENERAL.COMPRESS TRUE [current_design]
