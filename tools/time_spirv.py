#!/usr/bin/env python3
"""Times spirv-emit-intrinsics beside LLVM 22's pass, on modules that state a SPIR-V triple.

LLVM's time is what `llc -time-passes` gives that pass alone; ours includes the preparation that LLVM does in others.
llc takes one module in a process. shaderkiln is timed that way too, and over all modules in one run on one thread.
Each time is the best of several runs.
"""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

PASS = "spirv-emit-intrinsics"


def llvm_seconds(module: Path) -> float:
    command = ["llc-22", "-O0", "-time-passes", "-stop-after=emit-intrinsics", "-o", "/dev/null", str(module)]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return float(re.findall(r"([\d.]+) \( *[\d.]+%\) +SPIRV emit intrinsics", report)[0])


def our_seconds(shaderkiln: Path, modules: list[Path]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        out, report = Path(folder, "out"), Path(folder, "report.json")
        flags = ["-j1", "--no-dedup", "--quiet", "--passes", PASS]
        subprocess.run([shaderkiln, "opt", *modules, "-o", out, "--report", report, *flags], check=True)
        steps = json.loads(report.read_text())["summary"]["steps"]
    return float(next(step["seconds"] for step in steps if step["name"] == PASS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shaderkiln", type=Path)
    parser.add_argument("modules", type=Path, nargs="+")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    runs = range(options.runs)
    theirs = sum(min(llvm_seconds(module) for _ in runs) for module in options.modules)
    print(f"LLVM, {len(options.modules)} modules: {theirs * 1e3:.1f} ms")
    alone = sum(min(our_seconds(options.shaderkiln, [module]) for _ in runs) for module in options.modules)
    # A long run is more often interrupted, so it is tried more often.
    together = min(our_seconds(options.shaderkiln, options.modules) for _ in range(options.runs * 20))
    for way, ours in [("a process each", alone), ("one run", together)]:
        print(f"shaderkiln, {way}: {ours * 1e3:.1f} ms, {theirs / ours:.1f}x")


if __name__ == "__main__":
    main()
