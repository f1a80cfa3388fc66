#!/usr/bin/env python3
"""Runs a benchmark or a comparison by name: `tools/measure.py caches --help`. Without a name, lists them.

A benchmark is a script `time_NAME.py` in this folder, and a comparison with an outside tool is `compare_NAME.py`.
"""

import argparse
import ast
import runpy
import sys
from pathlib import Path

KINDS = {"time_": "Benchmarks", "compare_": "Comparisons"}


def scripts(prefix: str) -> dict[str, Path]:
    """Benchmarks go by their bare names, and comparisons keep their prefix."""
    found = sorted(Path(__file__).parent.glob(f"{prefix}*.py"))
    return {path.stem.removeprefix("time_").replace("_", "-"): path for path in found}


def listing() -> str:
    lines = []
    for prefix, title in KINDS.items():
        lines.append(f"\n{title}:")
        for name, path in scripts(prefix).items():
            summary = (ast.get_docstring(ast.parse(path.read_text())) or "").splitlines()[0]
            lines.append(f"  {name:<20}{summary}")
    return "\n".join(lines)


def main() -> None:
    known = {name: path for prefix in KINDS for name, path in scripts(prefix).items()}
    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, epilog=listing(), formatter_class=formatter)
    parser.add_argument("name", nargs="?", choices=known, metavar="NAME")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="those of the script")
    options = parser.parse_args()
    if options.name is None:
        parser.print_help()
        return
    sys.argv = [str(known[options.name]), *options.arguments]
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
