"""Applies seeded random mutations to the netlist, drops the equivalent ones, and counts those that a proof catches."""

import argparse
import os
import shutil
import sys
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial

from prove.catalogue import PROOFS, names
from prove.design import BOARDS, Design
from prove.proof import ROOT, require_native_yosys

from .equivalence import Behaviour
from .netlist import Mutation, Netlist
from .trial import Check, Trials, Verdict

TARGET_PERCENT = 95
#: Mutations that are drawn for each one that is wanted.
SURPLUS = 2


def sample(trials: Trials, pool: Executor, drawn: list[Mutation], count: int) -> tuple[dict[Mutation, Behaviour], int]:
    """The first `count` that are not equivalent, and how many were dropped on the way."""
    kept: dict[Mutation, Behaviour] = {}
    tried = 0
    while batch := drawn[tried : tried + count - len(kept)]:
        found = zip(batch, pool.map(trials.behaviour, batch), strict=True)
        kept |= {mutation: behaviour for mutation, behaviour in found if behaviour != Behaviour.SAME}
        tried += len(batch)
    return kept, tried - len(kept)


def main() -> int:
    parser = argparse.ArgumentParser(prog="mutate", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PROOF", help="the proofs to try (default: all)")
    parser.add_argument("--config", default="small", choices=sorted(BOARDS["configs"]))
    parser.add_argument("--count", type=int, default=200, help="mutants that are not equivalent")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="mutants to try at once")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in PROOFS]:
        parser.error(f"no proof is named {unknown[0]}; choose from {', '.join(PROOFS)}")
    if min(arguments.jobs, arguments.count) < 1:
        parser.error("--jobs and --count must be at least 1")
    require_native_yosys()

    output = ROOT / "build/mutate" / arguments.config
    (output / "answers").mkdir(parents=True, exist_ok=True)
    shutil.rmtree(output / "work", ignore_errors=True)
    (output / "work").mkdir()
    design = Design.shipped(arguments.config)
    # `whole` has a design of its own.
    listed = (PROOFS[name](arguments.config) for name in arguments.names or names(arguments.config) if name != "whole")
    proofs = [proof for proof in listed if isinstance(proof, Check)]
    trials = Trials(Netlist.elaborate(design, output), proofs, output / "answers")

    catchers: dict[Mutation, str] = {}
    with ProcessPoolExecutor(arguments.jobs) as pool:
        drawn = trials.netlist.draw(SURPLUS * arguments.count, arguments.seed)
        kept, dropped = sample(trials, pool, drawn, arguments.count)
        for number, (mutation, catcher) in enumerate(zip(kept, pool.map(trials.catcher, kept), strict=True), 1):
            if catcher and kept[mutation] == Behaviour.CHANGED:
                catchers[mutation] = catcher
            fate = f"caught by {catcher}" if mutation in catchers else "SURVIVES"
            doubt = f" (its equivalence is undecided; {catcher or 'no proof'} fails)" * (
                kept[mutation] == Behaviour.UNKNOWN
            )
            print(f"{number:>4} {fate:<24}{mutation}{doubt}", flush=True)
        used = [proof for proof in proofs if proof.name in catchers.values()]
        for proof, verdict in zip(used, pool.map(partial(trials.verdict, None), used), strict=True):
            if verdict != Verdict.HOLDS:
                sys.exit(f"`{proof.name}` does not pass without a mutation, so its catches mean nothing")

    percent = 100 * len(catchers) / len(kept)
    print(f"dropped {dropped} equivalent mutations of `{arguments.config}`, with the seed {arguments.seed}")
    print(f"the proofs catch {len(catchers)} of {len(kept)} mutants: {percent:.1f}%; the target is {TARGET_PERCENT}%")
    return 0 if percent >= TARGET_PERCENT and len(kept) == arguments.count else 1


if __name__ == "__main__":
    sys.exit(main())
