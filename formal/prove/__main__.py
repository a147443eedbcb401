"""Runs the proofs and prints their table."""

import argparse
import fcntl
import os
import shutil
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from . import catalogue, report
from .design import BOARDS
from .proof import ROOT, Failure, Outcome, Proof

ROW = "{:<13}{:<66}{:>6}  {:<11}{:>7}{:>7}{:>8}"


def attempt(proof: Proof, output: Path) -> tuple[Outcome | Failure, float]:
    directory = output / proof.name
    output.mkdir(parents=True, exist_ok=True)
    with directory.with_suffix(".lock").open("w") as lock:
        # `make -j test formal` asks for some proofs twice.
        fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir()
        start = time.monotonic()
        try:
            return proof.run(directory), time.monotonic() - start
        except Failure as failure:
            return failure, time.monotonic() - start


def main() -> int:
    parser = argparse.ArgumentParser(prog="prove", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PROOF", help="the proofs to run (default: all)")
    parser.add_argument("--config", default=BOARDS["default"]["config"], choices=sorted(BOARDS["configs"]))
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="proofs to run at once")
    arguments = parser.parse_args()
    if arguments.jobs < 1:
        parser.error("--jobs must be at least 1")
    try:
        known = catalogue.names(arguments.config)
        if unknown := [name for name in arguments.names if name not in known]:
            parser.error(f"{arguments.config} has no proof named {unknown[0]}; choose from {', '.join(known)}")
        proofs = [catalogue.PROOFS[name](arguments.config) for name in dict.fromkeys(arguments.names or known)]
    except FileNotFoundError as error:
        parser.error(f"{error.filename} is missing; `make formal` generates it")

    start, output = time.monotonic(), ROOT / "build/formal" / arguments.config
    results: report.Results = {}
    print(ROW.format("proof", "property", "width", "extent", "covers", "faults", "seconds"), flush=True)
    with ProcessPoolExecutor(arguments.jobs) as pool:
        outputs = [output] * len(proofs)
        for proof, (result, seconds) in zip(proofs, pool.map(attempt, proofs, outputs), strict=True):
            results[proof.name] = proof, result
            if isinstance(result, Failure):
                cells: tuple[object, ...] = ("", "FAILED", "", "")
            else:
                cells = (result.width, result.extent, result.covers, result.faults)
            print(ROW.format(proof.name, proof.claim, *cells, f"{seconds:.1f}"), flush=True)
    results = report.linked(results)
    failures = [f"{name}: {result}" for name, (_, result) in results.items() if isinstance(result, Failure)]
    skipped = [name for name in known if name not in results]
    (output / "report.md").write_text(report.report(arguments.config, results, skipped))
    print(f"the report is {(output / 'report.md').relative_to(ROOT)}")
    print(f"{len(proofs) - len(failures)} of {len(proofs)} passed in {time.monotonic() - start:.0f} s", flush=True)
    for failure in failures:
        print(failure, file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
