"""Runs a miter on many random stimuli at once, one in each bit of an integer.

ABC's simulators toss a fair coin for every input, which resets a design too often to fill a queue.
Here each stimulus leans each input its own way.
"""

import io
import random
from pathlib import Path

STIMULI = 1 << 15
CYCLES = 64


def delta(file: io.BytesIO) -> int:
    """A number of the binary AIGER format: seven bits a byte, lowest first."""
    byte = file.read(1)[0]
    return byte & 0x7F | (delta(file) << 7 if byte & 0x80 else 0)


def is_asserted(path: Path) -> bool:
    """Whether some stimulus sets the output of this graph, whose latches start as zero."""
    file, generator, ones = io.BytesIO(path.read_bytes()), random.Random(0), (1 << STIMULI) - 1
    inputs, latch_count, _, gate_count = map(int, file.readline().split()[2:6])
    *latches, output = (int(file.readline().split()[0]) for _ in range(latch_count + 1))
    gates = []
    for variable in range(1 + inputs + latch_count, 1 + inputs + latch_count + gate_count):
        first = 2 * variable - delta(file)
        gates.append((first, first - delta(file)))

    def coin() -> int:
        return generator.getrandbits(STIMULI)

    # An input has a usual value. It leaves that never, seldom or often.
    leanings = [(coin(), coin(), coin()) for _ in range(inputs)]
    state = [0] * latch_count
    for _ in range(CYCLES):
        seldom = coin() & coin()
        given = [usual ^ moves & coin() & (often | seldom) for usual, moves, often in leanings]
        # By literal: each value, and then its inverse.
        values = [literal for value in (0, *given, *state) for literal in (value, value ^ ones)]
        for first, second in gates:
            value = values[first] & values[second]
            values += value, value ^ ones
        if values[output]:
            return True
        state = [values[latch] for latch in latches]
    return False
