#!/usr/bin/env python3
"""Writes small random shaders of every stage to a folder, and has DXC compile them.

They are rich in values that turn out constant and in code that turns out dead, which is where an optimizer breaks the
validator's rules. A shader depends only on its seed. The folder gets `source`, `valid` with what DXC's validator
accepts, and `invalid` with what it refuses, compiled without it. See `microsoft.py` for how DXC is found.
"""

import argparse
import random
import re
import sys
from pathlib import Path

from hlsl_parts import CONTROL, DECLARATIONS, HIDDEN_ZEROS, PLAIN_ZEROS, STAGES, STATEMENTS, SUBOBJECTS
from microsoft import run

NEWEST_MODEL = 9
NEWEST_VALIDATOR = 10
DEEPEST = 2


def closing_quote(text: str, start: int) -> int:
    """The position of the » that matches the « at `start`."""
    depth = 0
    for position in range(start, len(text)):
        depth += {"«": 1, "»": -1}.get(text[position], 0)
        if depth == 0:
            return position
    raise ValueError(f"an open quote in {text}")


def alternatives(text: str) -> list[str]:
    """Splits at each ¦ that is outside quotes."""
    parts = [""]
    for part in text.split("¦"):
        is_open = parts[-1].count("«") > parts[-1].count("»")
        parts[-1:] = [f"{parts[-1]}¦{part}"] if is_open else [parts[-1], part]
    return parts[1:]


class Generator:
    def __init__(self, seed: int, newest_for_libraries: int) -> None:
        self.random = random.Random(seed)
        first = self.random.choice(list(STAGES))
        self.is_library = STAGES[first].profile == "lib" or self.random.random() < 0.15
        self.newest_validator = newest_for_libraries if self.is_library else NEWEST_VALIDATOR
        oldest_model = max(STAGES[first].model, 3 * self.is_library)
        self.model = self.random.randint(oldest_model, min(NEWEST_MODEL, self.newest_validator))
        others = [name for name, stage in STAGES.items() if stage.model <= self.model]
        self.stages = [first] + self.random.choices(others, k=self.random.choice([0, 0, 1, 2]) * self.is_library)
        self.stage = first
        self.depth = 0

    def fill(self, template: str) -> str:
        while (start := template.find("«")) >= 0:
            end = closing_quote(template, start)
            template = template[:start] + self.fill(self.expand(template[start + 1 : end])) + template[end + 1 :]
        return template

    def expand(self, word: str) -> str:
        pick = self.random.choice
        match word:
            case "zero":
                return pick(PLAIN_ZEROS + HIDDEN_ZEROS)
            case "hidden":
                return pick(HIDDEN_ZEROS)
            case "k":
                return pick(["(«zero» + «0¦1»u)", "(«hidden» + «0¦2¦3¦4¦9¦40¦0xffffffff»u)"])
            case "i":
                return pick(["«k»", "«k»", "(u & 1)", "(«b» ? 1 : v)"])
            case "u":
                return pick(["u", "v", "«k»", "(u * «k»)", "(v + «k»)", "asuint(f)", "(«b» ? u : «k»)"])
            case "f":
                return pick(["f", "(float)«k»", "(f * «k»)", "asfloat(«u»)", "(«b» ? f : 0.0)"])
            case "b":
                return pick(["(«zero» != 0)", "(«zero» != 0)", "(«zero» == 0)", "(u > v)", "(f < 2)", "(v == 5)"])
            case "body":
                return self.body(self.stage)
            case "patch_body":
                return self.body("patch")
            case _:
                return pick(alternatives(word))

    def body(self, stage: str) -> str:
        outer, self.stage = self.stage, stage
        self.depth += 1
        usable = [it for it in STATEMENTS if it.model <= self.model and stage in it.stages]
        # What few stages have comes up more often in those.
        weights = [1 + 8 / len(it.stages) for it in usable]
        lines = []
        for _ in range(self.random.randint(1, 3 if self.depth == 1 else 2)):
            is_nested = self.depth <= DEEPEST and self.random.random() < 0.6 / self.depth
            template = self.random.choice(CONTROL) if is_nested else self.random.choices(usable, weights)[0].text
            lines.append(self.fill(template))
        self.stage = outer
        self.depth -= 1
        return "\n" + "\n".join(lines) + "\n"

    def function(self, name: str, stage: str) -> str:
        self.stage = stage
        text = self.fill(STAGES[stage].text)
        has_view = self.model >= 1 and ", VIEW" in text
        text = text.replace(", VIEW", ", uint view : SV_ViewID" if has_view else "")
        text = text.replace("USE_VIEW", self.fill("if («b») u += view;") if has_view else "")
        attribute = f'[shader("{STAGES[stage].attribute}")]' if self.is_library else ""
        return text.replace("STAGE", attribute).replace("NAME", name)

    def source(self) -> str:
        text = "\n".join(self.function(f"main{index or ''}", stage) for index, stage in enumerate(self.stages))
        for name, declaration in reversed(DECLARATIONS.items()):
            if re.search(rf"\b{name}\b", text):
                text = f"{self.fill(declaration)}\n{text}"
        if self.is_library and self.model >= 5 and self.random.random() < 0.2:
            text += "\n" + self.random.choice(SUBOBJECTS)
        return text + "\n"

    def options(self) -> list[str]:
        profile = "lib" if self.is_library else STAGES[self.stages[0]].profile
        options = [f"-T{profile}_6_{self.model}", self.random.choice(["-Od", "-O3"]), "-no-warnings"]
        if self.is_library:
            options.append("-disable-payload-qualifiers")
        validator = self.random.randint(max(self.model, 4), self.newest_validator)
        rare = [f"-validator-version 1.{validator}"] * 3 + ["-res-may-alias", "-all-resources-bound", "-Gis"]
        rare += ["-enable-16bit-types"] * 2 * (self.model >= 2) + ["-enable-lifetime-markers"] * (self.model >= 6)
        chosen = dict.fromkeys(it for it in rare if self.random.random() < 0.15)
        if self.newest_validator < NEWEST_VALIDATOR and rare[0] not in chosen:
            options += ["-validator-version", f"1.{self.newest_validator}"]
        return options + " ".join(chosen).split()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="that of the first shader")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument(
        "--newest-for-libraries", type=int, default=NEWEST_VALIDATOR, metavar="N", help="use no validator past 1.N"
    )
    parser.add_argument("--verbose", action="store_true", help="print DXC's errors")
    arguments = parser.parse_args()

    sources, valid, invalid = (arguments.folder / name for name in ["source", "valid", "invalid"])
    for folder in sources, valid, invalid:
        folder.mkdir(parents=True, exist_ok=True)
    shaders = []
    for seed in range(arguments.seed, arguments.seed + arguments.count):
        generator = Generator(seed, arguments.newest_for_libraries)
        text, options = generator.source(), generator.options()
        (sources / f"{seed}.hlsl").write_text(f"// dxc {' '.join(options)}\n{text}")
        shaders.append((seed, options))

    def compile_into(folder: Path, batch: list[tuple[int, list[str]]]) -> list[str | None]:
        jobs = [["compile", f"{sources}/{seed}.hlsl", f"{folder}/{seed}.dxil", *options] for seed, options in batch]
        return [answer.error for answer in run(jobs)]

    errors = compile_into(valid, shaders)
    failed = [(seed, options, error) for (seed, options), error in zip(shaders, errors, strict=True) if error]
    refused = [(seed, [*options, "-Vd"]) for seed, options, error in failed if "validation errors" in error]
    compile_into(invalid, refused)
    if arguments.verbose:
        print("".join(f"{seed}: {error:.300}\n" for seed, _, error in failed), end="")
    print(
        f"seeds {arguments.seed} to {arguments.seed + arguments.count - 1}: {len(shaders) - len(failed)} valid,",
        f"{len(refused)} refused by the validator, {len(failed) - len(refused)} not compiled",
    )
    return 1 if len(failed) > len(shaders) / 4 else 0


if __name__ == "__main__":
    sys.exit(main())
