#!/usr/bin/env python3
"""Compares shaderkiln with Microsoft's validator on the shaders that `generate_hlsl.py` has put in a folder.

`check` must accept every valid shader. `opt` must rewrite each without a failure and without passing it through, and
both `check` and the validator must accept the output. `check` is no full validator, but `opt --sign` must refuse or
mend nearly all of the invalid shaders. SHADERKILN names the command. Exits with 1 on any fault.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from compare_validation import compare, is_signed, tally
from microsoft import validate_all

SHOWN_LINES = 40
# The one reason to pass a valid shader through: its last flag would go, and it was compiled with -res-may-alias.
ALLOWED_REASON = "UAVs that may alias"
# Up to 3% break rules that no rewrite can, and that `check` leaves out. A small sample varies around that.
MOST_INVALID_SIGNED = 0.1


def shaderkiln(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    threads = ["-j", os.environ["DXC_JOBS"]] if "DXC_JOBS" in os.environ else []
    command = [os.environ["SHADERKILN"], *arguments, *threads]
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)


def does_all(*arguments: str | Path) -> bool:
    """Runs shaderkiln, and says whether it took every file."""
    done = shaderkiln(*arguments)
    failures = [line[:300] for line in done.stderr.splitlines() if not line.startswith(" ")]
    print(f"{arguments[0]}:", *failures[:SHOWN_LINES], done.stdout.strip(), sep="\n  ")
    reasons = re.findall(r"(?:passed through|not checked in full): (.*)", done.stdout)
    return done.returncode == 0 and all(reason.startswith(ALLOWED_REASON) for reason in reasons)


def stops_invalid(folder: Path, out: Path) -> bool:
    print("invalid inputs, check:", shaderkiln("check", folder).stdout.strip())
    shaderkiln("opt", folder, "-o", out, "--sign")
    signed = [path for path in sorted(out.glob("*.dxil")) if is_signed(path.read_bytes())]
    answers = validate_all(signed)
    totals = tally(signed, (("signed though refused" if error else "made valid", error) for error, _ in answers))
    return totals["signed though refused"] <= MOST_INVALID_SIGNED * len(list(folder.iterdir()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--passes", action="append", help="a list to run instead of the default; may be repeated")
    arguments = parser.parse_args()

    valid = arguments.folder / "valid"
    inputs = sorted(valid.glob("*.dxil"))
    results = [does_all("check", valid)]
    for passes in arguments.passes or ["default"]:
        with tempfile.TemporaryDirectory() as scratch:
            out = Path(scratch)
            results += [does_all("opt", valid, "-o", out, "--passes", passes), does_all("check", out)]
            totals = tally(inputs, compare([(path, out / path.name) for path in inputs]))
            results.append(set(totals) - {"identical"} == {"accepted"})
    with tempfile.TemporaryDirectory() as scratch:
        results.append(stops_invalid(arguments.folder / "invalid", Path(scratch)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
