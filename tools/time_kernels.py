#!/usr/bin/env python3
"""Times shaderkiln beside LLVM 22 on modern modules, as bitcode and as text.

Each figure is the median CPU time of a whole process on one thread, with its output on a RAM disk. The two take turns.
Modules with debug info are left out, since the default pipeline passes those through. Prints Markdown.
"""

import argparse
import shutil
import subprocess
from pathlib import Path

from measuring import Command, measure, medians, ram_disk

LIKE_PASSES = (
    "sroa,early-cse,correlated-propagation,loop(loop-deletion),simplifycfg,instcombine<no-verify-fixpoint>,adce"
)


def build_peer(program: Path) -> None:
    flags = subprocess.check_output(["llvm-config-22", "--cflags", "--ldflags", "--libs"], text=True).split()
    subprocess.run(["cc", "-O2", Path(__file__).with_name("llvm_optimizer.c"), "-o", program, *flags], check=True)


def cpu_times(ours: Command, theirs: Command, out: Path, runs: int) -> list[float]:
    def clear() -> None:
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()

    return list(medians({"ours": lambda: measure(ours).cpu, "LLVM": lambda: measure(theirs).cpu}, runs, clear).values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shaderkiln", type=Path, help="a release build")
    parser.add_argument("kernels", type=Path, help="the folder that holds clang*/NAME.bc and NAME.ll")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    with ram_disk() as name:
        scratch = Path(name)
        peer, out = scratch / "peer", scratch / "out"
        build_peer(peer)
        print("| Job | Modules | shaderkiln | LLVM 22 |", "|---" * 4 + "|", sep="\n")
        for form, extension in [("bitcode", "bc"), ("text", "ll")]:
            folder = scratch / form
            folder.mkdir()
            sources = [path for path in arguments.kernels.glob(f"clang*/*.{extension}") if ".g." not in path.name]
            files = [shutil.copy(path, folder / f"{path.parent.name}.{path.name}") for path in sources]
            for job, ours, theirs in [("default pipeline", "default", LIKE_PASSES), ("read and write", "none", "")]:
                own: Command = [arguments.shaderkiln.resolve(), "opt", folder, "-o", out, "--passes", ours]
                own = [*own, "--no-dedup", "-j", "1", "--quiet"]
                mine, llvm = cpu_times(own, [peer, theirs, out, *files], out, arguments.runs)
                times = f"{mine * 1e3:.1f} ms | {llvm * 1e3:.0f} ms ({llvm / mine:.1f}x)"
                print(f"| Kernels as {form}, {job} | {len(files)} | {times} |")


if __name__ == "__main__":
    main()
