"""One page for an auditor: each claim, what it assumes, where that is discharged, and what is left."""

import hashlib

from .assumptions import Asserted, ground
from .proof import ROOT, Failure, Outcome, Proof

Results = dict[str, tuple[Proof, Outcome | Failure]]


def discharge(assumption: str, results: Results) -> tuple[str, str]:
    """Fails if the proof that should assert it has passed, and does not."""
    pattern, found = ground(assumption)
    if not isinstance(found, Asserted):
        return pattern, f"Not proved. {found}"
    name, other = found.name or assumption, results.get(found.proof, (None, None))[1]
    if isinstance(other, Outcome) and name not in other.asserted:
        raise Failure(f"it assumes '{assumption}', and `{found.proof}` has no assertion '{name}'")
    state = "" if isinstance(other, Outcome) else ", **which did not pass in this run**"
    return pattern, f"`{name}` in `{found.proof}`{state}"


def linked(results: Results) -> Results:
    """With a failure for each proof that assumes what nothing discharges."""
    checked = dict(results)
    for name, (proof, outcome) in results.items():
        try:
            for assumption in outcome.assumed if isinstance(outcome, Outcome) else ():
                discharge(assumption, results)
        except Failure as failure:
            checked[name] = proof, failure
    return checked


def section(proof: Proof, outcome: Outcome | Failure, results: Results) -> list[str]:
    lines = [f"## `{proof.name}`", "", f"Claim: {proof.claim}.", ""]
    if isinstance(outcome, Failure):
        return [*lines, "**Failed.**", "", "```", str(outcome), "```", ""]
    counts = f"Covers reached: {outcome.covers}. Seeded faults caught: {outcome.faults}."
    lines += [f"Passed at {outcome.width} bits. Extent: {outcome.extent}. {counts}", ""]
    if rows := sorted({discharge(assumption, results) for assumption in outcome.assumed}):
        lines += ["| Assumes | Discharged by |", "|---|---|", *(f"| `{name}` | {by} |" for name, by in rows), ""]
    return lines


def report(config: str, results: Results, skipped: list[str]) -> str:
    digest = hashlib.sha256((ROOT / "build" / config / "Fabric.v").read_bytes()).hexdigest()
    lines = [
        f"# Proofs of `{config}`",
        "",
        f"`Fabric.v` has the SHA-256 `{digest}`. `docs/formal.md` explains each proof.",
        "",
    ]
    lines += [f"**Not run:** {', '.join(skipped)}.", ""] if skipped else []
    lines += [line for proof, outcome in results.values() for line in section(proof, outcome, results)]
    left = (ROOT / "docs/formal.md").read_text().split("## Not proved")[1].split("\n## ")[0]
    return "\n".join([*lines, f"## Not proved{left}"])
