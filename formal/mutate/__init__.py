"""Measures how many random mutations of the netlist the proofs catch."""
