"""A folder of uber-shaders: NAME.hlsl, its open build NAME.dxil, and sets of values in NAME.json.

The options are consecutive 32-bit fields of the constant buffer at b0 of space 99, and each set gives them all, in
order. A number with a point is a float. With -DBAKED the source takes them from macros, such as -DV_Radius=4.
"""

import json
import random
import struct
from dataclasses import dataclass
from pathlib import Path

Values = dict[str, int | float]


@dataclass(frozen=True)
class Uber:
    shader: Path
    sets: dict[str, Values]

    def output(self, folder: Path, name: str) -> Path:
        return folder / f"{self.shader.stem}.{name}.dxil"

    def random_sets(self, count: int) -> dict[str, Values]:
        """Each value is one that some set has, or lies between the least and the greatest of those."""
        dice = random.Random(self.shader.stem)
        known = {name: [values[name] for values in self.sets.values()] for name in next(iter(self.sets.values()))}

        def draw(choices: list[int | float]) -> int | float:
            low, high = min(choices), max(choices)
            if dice.random() < 0.5:
                return dice.choice(choices)
            if isinstance(low, int) and isinstance(high, int):
                return dice.randint(low, high)
            return round(dice.uniform(low, high), 3)

        return {f"random{number}": {name: draw(known[name]) for name in known} for number in range(count)}

    def extreme_sets(self) -> dict[str, Values]:
        """The last set with one value at an extreme, and with all of them there."""
        base = list(self.sets.values())[-1]
        sets = {}
        for number, (integer, real) in enumerate([(0, 0.0), (4_000_000_000, float("nan")), (2**31 - 1, float("inf"))]):
            extreme: Values = {name: real if isinstance(value, float) else integer for name, value in base.items()}
            sets[f"all{number}"] = extreme
            sets |= {f"{name}{number}": base | {name: extreme[name]} for name in base}
        return sets


def find(folder: Path) -> list[Uber]:
    return [Uber(path.with_suffix(".dxil"), json.loads(path.read_text())) for path in sorted(folder.glob("*.json"))]


def bits(value: int | float) -> int:
    return int(struct.unpack("<I", struct.pack("<f", value))[0]) if isinstance(value, float) else value % 2**32


def judge_fix(values: Values) -> list[str]:
    """The option by which the judge holds the buffer at these values."""
    return ["--fix", "0,99=" + ",".join(f"{bits(value):x}" for value in values.values())]
