#!/usr/bin/env python3
"""Times every feature through the command, Rust and C, on small and on large inputs. Prints Markdown.

Each figure is the median CPU time of a whole process on one thread, with its files on a RAM disk, in nanoseconds for
each instruction of its input. So a feature, an interface or a size that lags stands out. Needs clang-22.
"""

import argparse
import json
import shutil
import statistics
import struct
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from measuring import Command, measure, ram_disk

CORPORA = Path(__file__).parent.parent / "corpora"
KERNEL = CORPORA / "opencl/histogram.cl"
PERMUTATIONS = 100
SIZES = ("small", "large")
ENOUGH_SECONDS = 2


@dataclass(frozen=True)
class Feature:
    title: str
    inputs: str
    flags: str = ""
    """With {} for a scratch folder."""
    job: str = "opt"
    is_in_c: bool = True
    is_warm: bool = False
    """Whether what one run leaves in the scratch folder stays for the next."""


FEATURES = [
    Feature("Default pipeline", "DXIL"),
    Feature("Default pipeline, register form", "generated"),
    Feature("Read and write", "DXIL", "--passes none"),
    Feature("`--convert-dxbc`", "DXBC", "--convert-dxbc"),
    Feature("`--strip` and sign", "DXIL", "--passes none --strip reflection --sign"),
    Feature("Text out", "DXIL", "--passes none --emit ll"),
    Feature("Text in", "DXIL text", "--passes none --emit bc"),
    Feature("Modern bitcode, default pipeline", "OpenCL"),
    Feature("Modern text, default pipeline", "OpenCL text"),
    Feature("`simplify-pointer-bitcast`", "OpenCL", "--passes simplify-pointer-bitcast"),
    Feature("`spirv-emit-intrinsics`", "OpenCL", "--passes spirv-emit-intrinsics"),
    Feature("`--verify`", "DXIL", "--passes none --verify"),
    Feature("`--verify`, modern", "OpenCL", "--verify"),
    Feature("ShaderMake blob, default pipeline", "DXIL in a blob"),
    Feature("C headers, default pipeline", "DXIL in headers"),
    Feature("`pack`", "DXIL", job="pack", is_in_c=False),
    Feature("`unpack`", "DXIL", job="unpack"),
    Feature("`specialize`", "permutations", job="specialize"),
    Feature("JSON report", "DXIL", "--report {}/report.json", is_in_c=False),
    Feature("HTML report", "DXIL", "--report {}/report.html", is_in_c=False),
    Feature("Cold cache", "DXIL", "--cache {}", is_in_c=False),
    Feature("Warm cache", "DXIL", "--cache {}", is_in_c=False, is_warm=True),
    Feature("`check`", "DXIL", job="check", is_in_c=False),
    Feature("`stats`", "DXIL", job="stats", is_in_c=False),
    Feature("`dis`, a process each for the command", "DXIL", job="dis", is_in_c=False),
]


def run(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def fill(folder: Path, files: Iterable[Path]) -> None:
    folder.mkdir(parents=True)
    for number, file in enumerate(files):
        shutil.copyfile(file, folder / f"{number}{file.suffix}")


def compile_kernels(folder: Path, count: int, copies: int) -> None:
    """Copies of one unoptimized module, which holds our sample kernel under `count` names."""
    head, mark, kernel = KERNEL.read_text().partition("__kernel")
    source = head + "".join(mark + kernel.replace("histogram", f"histogram{number}") for number in range(count))
    module = folder.with_name(f"{folder.name}.bc")
    module.parent.mkdir(exist_ok=True)
    flags = ["-x", "cl", "--target=spir64", "-O0", "-Xclang", "-disable-O0-optnone", "-emit-llvm", "-c"]
    subprocess.run(["clang-22", *flags, "-", "-o", module], input=source, text=True, check=True)
    fill(folder, [module] * copies)


def wrap(folder: Path) -> None:
    """Puts the shaders of `folder` into one ShaderMake blob, and each into a C header."""
    blobs, headers = (folder.with_name(f"{folder.name} in {kind}") for kind in ("a blob", "headers"))
    blobs.mkdir()
    headers.mkdir()
    shaders = {path.stem.encode(): path.read_bytes() for path in folder.iterdir()}
    entries = (struct.pack("<II", len(key), len(shader)) + key + shader for key, shader in shaders.items())
    (blobs / "all.bin").write_bytes(b"NVSP" + b"".join(entries))
    for key, shader in shaders.items():
        rows = (", ".join(f"{byte:#04x}" for byte in shader[at : at + 12]) for at in range(0, len(shader), 12))
        array = ",\n  ".join(rows)
        (headers / f"{key.decode()}.h").write_text(f"const unsigned char g_main[] = {{\n  {array}\n}};\n")


def by_size(tree: Path) -> list[Path]:
    return sorted((path for path in tree.rglob("*") if path.is_file()), key=lambda path: path.stat().st_size)


def make_inputs(root: Path, build: Path, dxbc: list[Path], dxil: list[Path]) -> None:
    """A folder root/SIZE/KIND for each size and kind."""
    small, large, shaderkiln = root / "small", root / "large", build / "shaderkiln"
    for kind, files in [("DXBC", dxbc), ("DXIL", dxil)]:
        fill(small / kind, files[: len(files) * 2 // 3])
        fill(large / kind, files[-len(files) // 10 :])
    for folder, shader in [(small, CORPORA / "uber/fog.dxil"), (large, dxil[-len(dxil) // 20])]:
        wrap(folder / "DXIL")
        run(shaderkiln, "pack", folder / "DXIL", "-o", folder / "DXIL.kiln")
        fill(folder / "permutations", [shader] * PERMUTATIONS)
    for folder, count, size, kernels, copies in [(small, 300, 100, 1, 100), (large, 2, 50_000, 200, 1)]:
        run(build / "examples/synth", "shaders", folder / "generated", f"--count={count}", f"--size={size}")
        compile_kernels(folder / "OpenCL", kernels, copies)
        for kind in ("DXIL", "OpenCL"):
            run(shaderkiln, "opt", folder / kind, "-o", folder / f"{kind} text", "--passes", "none", "--emit", "ll")


def specializers(folder: Path, out: Path, build: Path, examples: Path) -> list[Command]:
    """Each permutation gives the shader's first field another value."""
    shader, sets = next(folder.iterdir()), folder.with_suffix(".json")
    place = run(build / "shaderkiln", "specialize", shader, "--list").splitlines()[1].split()[-1]
    sets.write_text(json.dumps({str(number): {place: number} for number in range(PERMUTATIONS)}))
    values = [f"{place}={number}" for number in range(PERMUTATIONS)]
    return [
        [build / "shaderkiln", "specialize", shader, "-o", out, "--sets", sets, "-j", "1"],
        [build / "examples/cooker", "specialize", shader, out, *values],
        [examples / "loader", shader, *[word for value in values for word in ("--", f"{out}/{value}", value)][1:]],
    ]


def contenders(feature: Feature, folder: Path, scratch: Path, build: Path, examples: Path) -> list[list[Command]]:
    """For the command, Rust and C, the processes that do the job."""
    out, flags = scratch / "out", [word.format(scratch / "kept") for word in feature.flags.split()]
    if feature.job == "specialize":
        return [[process] for process in specializers(folder, out, build, examples)]
    source = folder.with_suffix(".kiln") if feature.job == "unpack" else folder
    target = out / "all.kiln" if feature.job == "pack" else out
    command: list[Command] = [[build / "shaderkiln", feature.job, source, "-j", "1"]]
    in_c: Command = [examples / "cooker", source, out, "-j", "1", *flags]
    if feature.job == "opt":
        command = [[*command[0], "-o", out, "--no-dedup", *flags]]
    elif feature.job == "dis":
        command = [[build / "shaderkiln", "dis", file] for file in folder.iterdir()]
    elif feature.job in ("pack", "unpack"):
        command, in_c = [[*command[0], "-o", target]], [examples / "game/unpack", source, out]
    rust: Command = [build / "examples/cooker", feature.job, source, target, *flags]
    return [command, [rust], [in_c] if feature.is_in_c else []]


def medians(feature: Feature, all_processes: list[list[Command]], scratch: Path, runs: int) -> list[float]:
    """The contenders take turns. The first round warms up, unless it is so long that it is the only one."""

    def once(processes: list[Command]) -> float:
        for name in ["out"] if feature.is_warm else ["out", "kept"]:
            shutil.rmtree(scratch / name, ignore_errors=True)
        (scratch / "out").mkdir()
        return sum(measure(process).cpu for process in processes)

    rounds: list[list[float]] = []
    while len(rounds) < 1 + runs and sum(map(sum, rounds)) < ENOUGH_SECONDS:
        rounds.append([once(processes) for processes in all_processes])
    return [statistics.median(times) for times in zip(*(rounds[1:] or rounds), strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="target/release, with the examples `synth` and `cooker`")
    parser.add_argument("examples", type=Path, help="a build of tools/cook/cmake, with its target `unpack`")
    parser.add_argument("dxbc", type=Path, help="a tree of DXBC shaders")
    parser.add_argument("dxil", type=Path, help="a tree of DXIL shaders; the large ones must read a constant buffer")
    parser.add_argument("--only", default="", help="time only the features whose title holds this")
    parser.add_argument("--runs", type=int, default=9)
    arguments = parser.parse_args()
    build, examples = arguments.build.resolve(), arguments.examples.resolve()
    with ram_disk() as name:
        scratch = Path(name)
        make_inputs(scratch, build, by_size(arguments.dxbc), by_size(arguments.dxil))
        folders = {(feature.inputs, size): scratch / size / feature.inputs for feature in FEATURES for size in SIZES}
        stats = {key: json.loads(run(build / "shaderkiln", "stats", "--json", path)) for key, path in folders.items()}
        print("| Feature | Input | Small: command | Rust | C | Large: command | Rust | C |")
        print("|---" * 8 + "|")
        for feature in (feature for feature in FEATURES if arguments.only in feature.title):
            cells = [feature.title, feature.inputs]
            for key in ((feature.inputs, size) for size in SIZES):
                all_processes = contenders(feature, folders[key], scratch, build, examples)
                times = medians(feature, all_processes, scratch, arguments.runs)
                cells += [f"{time * 1e9 / stats[key]['instructions']:,.0f}" if time else "lacks it" for time in times]
            print(f"| {' | '.join(cells)} |", flush=True)
        print("\n| Input | Small: files | Instructions each | Large: files | Instructions each |")
        print("|---" * 5 + "|")
        for kind in dict.fromkeys(feature.inputs for feature in FEATURES if " " not in feature.inputs):
            counts = [(stats[kind, size]["shaders"]["files"], stats[kind, size]["instructions"]) for size in SIZES]
            print(f"| {kind} | {' | '.join(f'{files} | {total // files:,}' for files, total in counts)} |")


if __name__ == "__main__":
    main()
