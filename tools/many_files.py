#!/usr/bin/env python3
"""Optimizes up to 100,000 distinct shaders, in one folder and in a deep tree.

Prints the CPU time for each file and the peak memory. Exits with 1 if memory grows with the number of files.
"""

import argparse
import shutil
import sys
from pathlib import Path

from measuring import measure, peak_megabytes, ram_disk

# The table of duplicates is full at 28,000 shaders, so memory is to be flat from the second count on.
COUNTS = [10_000, 40_000, 100_000]
SHADER = "define i32 @f(i32 %a) {{\n  %dead = mul i32 %a, %a\n  %b = add i32 %a, {}\n  ret i32 %b\n}}\n"


def add_shaders(root: Path, numbers: range, deep: bool) -> None:
    for number in numbers:
        folder = root.joinpath(*(f"{digit}/lod/set" for digit in f"{number // 10:04}")) if deep else root
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.ll").write_text(SHADER.format(number))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shaderkiln", type=Path)
    parser.add_argument("--report", type=Path, help="also write a report on the largest tree")
    arguments = parser.parse_args()
    for deep in (False, True):
        with ram_disk() as scratch:
            shaders, out = Path(scratch, "in"), Path(scratch, "out")
            command: list[str | Path] = [arguments.shaderkiln, "opt", shaders, "-o", out, "-j", "2"]
            peaks = []
            for previous, count in zip([0, *COUNTS], COUNTS, strict=False):
                add_shaders(shaders, range(previous, count), deep)
                each = measure(command).cpu / count * 1e6
                if sum(1 for _ in out.rglob("*.ll")) != count:
                    sys.exit("some outputs are missing")
                peaks.append(peak_megabytes(command))
                shutil.rmtree(out)
                print(f"{'deep' if deep else 'flat'} {count:7,} files: {each:5.1f} us each, {peaks[-1]:.1f} MB")
            if peaks[2] > min(64, 1.25 * peaks[1]):
                sys.exit("memory grows with the number of files")
            if deep and arguments.report:
                print(f"with a report: {peak_megabytes([*command, '--report', arguments.report]):.1f} MB")


if __name__ == "__main__":
    main()
