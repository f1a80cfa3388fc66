#!/usr/bin/env python3
"""Runs Microsoft's validator over shaders before and after shaderkiln.

Whatever it accepted before, it must accept after, and a signed output must carry the digest that it gives. Files are
matched by relative path. See `microsoft.py` for how the validator is found. Exits with 1 on any fault.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from microsoft import Answer, validate_all

DIGEST = slice(4, 20)
MARKERS = [bytes([fill]) * 16 for fill in range(3)]

# The kind of a result, and the fault if there is one.
Result = tuple[str, str | None]


def is_signed(shader: bytes) -> bool:
    return shader.startswith(b"DXBC") and shader[DIGEST] not in MARKERS


def without_validator(before: Path, after: Path) -> Result | None:
    """The result, if the files alone settle it."""
    old = before.read_bytes()
    if not old.startswith((b"DXBC", b"BC\xc0\xde")):
        return "no shader", None
    if not after.exists():
        return "faults", "the output is missing"
    return ("identical", None) if after.read_bytes() == old else None


def judge(before: Path, after: Path, answer: Answer) -> Result:
    """The result for an output of which the validator said `answer`."""
    old, new = before.read_bytes(), after.read_bytes()
    if answer.error:
        return "faults", answer.error
    if is_signed(old) and new.startswith(b"DXBC") and not is_signed(new):
        return "faults", "the signature is lost"
    if is_signed(new) and answer.digest != new[DIGEST]:
        return "faults", "the digest is not the one that the validator gives"
    return "accepted", None


def compare(pairs: list[tuple[Path, Path]]) -> list[Result]:
    """The result for each input and its output."""
    results = {pair: result for pair in pairs if (result := without_validator(*pair))}
    changed = [pair for pair in pairs if pair not in results]
    answers = dict(zip(changed, validate_all(after for _, after in changed), strict=True))
    results |= {pair: judge(*pair, answer) for pair, answer in answers.items()}
    refused = [pair for pair, answer in answers.items() if answer.error]
    for pair, answer in zip(refused, validate_all(before for before, _ in refused), strict=True):
        if answer.error:
            results[pair] = "rejected before too", None
    return [results[pair] for pair in pairs]


def tally(inputs: list[Path], results: Iterable[Result]) -> Counter[str]:
    """Prints each input's fault, and then how many results there are of each kind."""
    totals: Counter[str] = Counter()
    for path, (kind, fault) in zip(inputs, results, strict=True):
        totals[kind] += 1
        if fault:
            print(f"{path}: {fault:.400}")
    print(", ".join(f"{count} {kind}" for kind, count in sorted(totals.items())))
    return totals


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", type=Path)
    parser.add_argument("after", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth file")
    arguments = parser.parse_args()

    before, after = arguments.before, arguments.after
    inputs = sorted(path for path in before.rglob("*") if path.is_file()) if before.is_dir() else [before]
    inputs = inputs[:: arguments.every]
    totals = tally(inputs, compare([(path, after / path.relative_to(before)) for path in inputs]))
    return 1 if totals["faults"] or not totals["accepted"] else 0


if __name__ == "__main__":
    sys.exit(main())
