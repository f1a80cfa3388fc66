#!/usr/bin/env python3
"""Runs Microsoft's validator over shaders before and after shaderkiln.

Whatever dxv accepted before, it must accept after, and a signed output must
carry the digest that `dxv -o` gives it. Files are matched by relative path.
The folder that holds dxv is named by DXC_BIN. Exits with 1 on any fault.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CRASHED = "dxv crashed"
DIGEST = slice(4, 20)
MARKERS = [bytes([fill]) * 16 for fill in range(3)]


def validate(shader: Path, signed: Path | None = None) -> str | None:
    """Gives dxv's complaint, or nothing if it accepts the shader."""
    command = [str(Path(os.environ["DXC_BIN"]) / "dxv"), str(shader)]
    if signed:
        command += ["-o", str(signed)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode < 0:
        return CRASHED
    return " ".join(["dxv:", *done.stdout.split(), *done.stderr.split()]) if done.returncode else None


def is_signed(shader: bytes) -> bool:
    return shader.startswith(b"DXBC") and shader[DIGEST] not in MARKERS


def compare(before: Path, after: Path) -> tuple[str, str | None]:
    """Gives the kind of result, and the fault if there is one."""
    old = before.read_bytes()
    if not old.startswith((b"DXBC", b"BC\xc0\xde")):
        return "no shader", None
    if not after.exists():
        return "faults", "the output is missing"
    new = after.read_bytes()
    if new == old:
        return "identical", None
    with tempfile.TemporaryDirectory() as folder:
        signed = Path(folder) / "signed"
        complaint = validate(after, signed if is_signed(new) else None)
        if complaint:
            return ("rejected before too", None) if validate(before) else ("faults", complaint)
        if is_signed(old) and new.startswith(b"DXBC") and not is_signed(new):
            return "faults", "the signature is lost"
        if is_signed(new) and signed.read_bytes()[DIGEST] != new[DIGEST]:
            return "faults", "the digest is not the one that dxv gives"
    return "accepted", None


def tally(inputs: list[Path], results: Iterable[tuple[str, str | None]]) -> Counter[str]:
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
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()

    before, after = arguments.before, arguments.after
    inputs = sorted(path for path in before.rglob("*") if path.is_file()) if before.is_dir() else [before]
    inputs = inputs[:: arguments.every]
    with ThreadPoolExecutor(arguments.jobs) as pool:
        totals = tally(inputs, pool.map(compare, inputs, (after / path.relative_to(before) for path in inputs)))
    return 1 if totals["faults"] or totals["no shader"] == len(inputs) else 0


if __name__ == "__main__":
    sys.exit(main())
