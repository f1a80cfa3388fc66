#!/usr/bin/env python3
"""Checks spirv-emit-intrinsics against LLVM 22's SPIR-V back end.

Each module goes through llc twice: straight, and resumed from shaderkiln's output. Wherever the straight run is valid,
the resumed one must be. With no other pass before it, both must also have the same entry points, decorations,
variables, and memory, atomic and call instructions. Needs llc-22, spirv-val and spirv-dis on the PATH.
"""

import argparse
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

PASS = "spirv-emit-intrinsics"
COMPARED = re.compile(r"Op(Load|Store|CopyMemory.*|Atomic.*|.*Barrier|FunctionCall|ExtInst|Image(Read|Write|Sample.*))")


class Failure(Exception):
    """A tool gave up."""


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode != 0:
        lines = (done.stderr + done.stdout).strip().splitlines() or [f"status {done.returncode}"]
        raise Failure(f"{Path(command[0]).name}: {lines[0][:200]}")
    return done.stdout


@dataclass
class Spirv:
    """The instructions of a module, by what they define and by function."""

    definitions: dict[str, list[str]] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    functions: dict[str, list[list[str]]] = field(default_factory=dict)
    preamble: list[list[str]] = field(default_factory=list)

    @staticmethod
    def read(path: Path) -> "Spirv":
        module = Spirv()
        section = module.preamble
        for line in run("spirv-dis", "--raw-id", "--no-header", path).splitlines():
            words = shlex.split(line) if "OpName" in line else line.split()
            if words[1:2] == ["="]:
                result, words = words[0], words[2:]
                module.definitions[result] = words
                if words[0] == "OpFunction":
                    section = module.functions[result] = []
            if words[:1] == ["OpName"]:
                module.names[words[1]] = words[2]
            if words:
                section.append(words)
        return module

    def describe(self, word: str) -> str:
        """A type by its structure, a function by its name, and a value by its type.

        A pointer is only its storage class: the two runs may choose other pointees, and cast in other places.
        """
        match self.definitions.get(word):
            case None:
                return word
            case ["OpTypePointer", storage, _]:
                return f"{storage}*"
            case ["OpTypeArray", element, length]:
                return f"[{self.definitions[length][-1]} x {self.describe(element)}]"
            case ["OpFunction", *_]:
                return self.names.get(word, "function")
            case [kind, *rest] if kind.startswith("OpType") or kind in ("OpExtInstImport", "OpString"):
                return f"{kind.removeprefix('OpType')}({' '.join(map(self.describe, rest))})"
            case words:
                return self.describe(words[1])

    def spell(self, words: list[str]) -> str:
        """An instruction by its operands' types. An atomic one or a barrier keeps its constants, such as its scope."""
        keeps_constants = "Atomic" in words[0] or "Barrier" in words[0]

        def operand(word: str) -> str:
            match self.definitions.get(word):
                case ["OpConstant", _, number] if keeps_constants:
                    return number
                case ["OpConstantNull", _] if keeps_constants:
                    return "0"
                case _:
                    return self.describe(word)

        return " ".join(map(operand, words))

    def constant(self, word: str) -> str:
        """A constant by its value."""
        match self.definitions[word]:
            case ["OpConstantComposite", _, *members]:
                return f"({' '.join(map(self.constant, members))})"
            case ["OpConstant", _, number]:
                return number
            case ["OpVariable" | "OpSpecConstantOp", *_]:
                return "address"
            case words:
                return words[0]

    def effects(self, function: str) -> list[str]:
        """What a function does. A wrapper counts as its content; other helpers stand for arithmetic or a memset."""
        found = []
        for words in self.functions[function]:
            callee = self.names.get(words[2], "") if words[0] == "OpFunctionCall" else ""
            if callee.startswith("spirv.call."):
                found += self.effects(words[2])
            elif COMPARED.fullmatch(words[0]) and not callee.startswith("spirv."):
                found.append(self.spell(words))
        return found

    def summary(self) -> Counter[str]:
        facts: Counter[str] = Counter()
        for words in self.preamble:
            if words[0] == "OpEntryPoint":
                signature = self.definitions[words[2]][3]
                facts[" ".join([*words[:2], words[3], self.describe(signature)])] += 1
            elif words[0] in ("OpDecorate", "OpMemberDecorate", "OpExecutionMode") and not self.is_of_helper(words):
                facts[self.spell(words)] += 1
            elif words[0] == "OpVariable":
                facts[" ".join([*self.spell(words[:3]).split(), *map(self.constant, words[3:])])] += 1
        for function in self.functions:
            name = self.describe(function)
            if not name.startswith("spirv."):
                facts.update(f"{name}: {effect}" for effect in self.effects(function))
        return facts

    def is_of_helper(self, decoration: list[str]) -> bool:
        return self.describe(decoration[1]).startswith("spirv.")


def compile_valid(source: Path, triple: list[str], out: Path, *options: str) -> None:
    run("llc-22", "-O0", "-filetype=obj", *triple, *options, source, "-o", out)
    run("spirv-val", out)


def check(options: argparse.Namespace, source: Path) -> dict[str, str]:
    """The outcome of the straight run and of each route; an empty text is a success."""
    outcomes = {"straight": ""}
    shaderkiln = options.shaderkiln
    triple = [f"-mtriple={options.triple}"] if options.triple else []
    with tempfile.TemporaryDirectory() as folder:
        straight, resumed = Path(folder, "straight.spv"), Path(folder, "resumed.spv")
        try:
            compile_valid(source, triple, straight)
        except Failure as failure:
            outcomes["straight"] = str(failure)
            if not options.always:
                return outcomes
        for route in options.after or ["none"]:
            before, ours = Path(folder, "before" + source.suffix), Path(folder, "ours" + source.suffix)
            try:
                run(shaderkiln, "opt", source, "-o", before, *([] if route == "default" else ["--passes", route]))
                run(shaderkiln, "opt", before, "-o", ours, "--passes", PASS)
                compile_valid(ours, triple, resumed, "-start-after=emit-intrinsics")
                outcomes[f"valid after {route}"] = ""
            except Failure as failure:
                outcomes[f"valid after {route}"] = str(failure)
                continue
            if route == "none" and not outcomes["straight"]:
                theirs, mine = Spirv.read(straight).summary(), Spirv.read(resumed).summary()
                lacks = [f"\n    lacks {count} x {fact}" for fact, count in (theirs - mine).items()]
                adds = [f"\n    adds {count} x {fact}" for fact, count in (mine - theirs).items()]
                outcomes["same"] = "".join(lacks + adds)
    return outcomes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shaderkiln", type=Path)
    parser.add_argument("modules", type=Path, nargs="+")
    parser.add_argument("--triple", help="for modules that state none")
    parser.add_argument("--after", action="append", help="a pass list to run first, 'default' or 'none'; repeatable")
    parser.add_argument(
        "--may-differ", action="append", default=[], help="the name of a module that need not be the same"
    )
    parser.add_argument("--always", action="store_true", help="be valid even where the straight run is not")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()

    passed: Counter[str] = Counter()
    tried: Counter[str] = Counter()
    is_failed = False
    with ThreadPoolExecutor(options.jobs) as pool:
        results = pool.map(lambda it: check(options, it), options.modules)
        for source, outcomes in zip(options.modules, results, strict=True):
            for step, fault in outcomes.items():
                tried[step] += 1
                passed[step] += not fault
                if fault:
                    is_excused = step == "straight" or (step == "same" and source.name in options.may_differ)
                    is_failed |= not is_excused
                    print(f"{'note' if is_excused else 'FAIL'} {source.parent.name}/{source.name}, {step}: {fault}")
    print("; ".join(f"{step}: {passed[step]} of {count}" for step, count in tried.items()))
    return int(is_failed or not passed["straight"])


if __name__ == "__main__":
    sys.exit(main())
