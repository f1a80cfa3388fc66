#!/usr/bin/env python3
"""Checks shaders that shaderkiln converted from DXBC, with Microsoft's tools.

The validator must accept each one and give it the same digest. Its signatures
must have the registers of the original, and DXC's listing of its reflection
must show the names, bindings and layouts of the original's RDEF part. Call
`use_dxc` of .ci/microsoft.sh first. Exits with 1 on any fault.
"""

import argparse
import re
import struct
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from compare_validation import DIGEST, tally
from microsoft import Answer, run, validate_all

# The forms of each signature, with the bytes of an entry.
SIGNATURES = [{b"ISG1": 32, b"ISGN": 24}, {b"OSG1": 32, b"OSG5": 28, b"OSGN": 24}, {b"PSG1": 32, b"PCSG": 24}]
# DXIL gives these no register, or another: sample index, primitive id of a primitive, and tessellation factors.
MOVABLE = {10, *range(11, 17)}
NO_REGISTER = 0xFFFFFFFF
RESOURCE_CLASS = 4
STRUCT_CLASSES = (5, 6)


def parts(container: bytes) -> dict[bytes, bytes]:
    (count,) = struct.unpack_from("<I", container, 28)
    places = (
        (at, *struct.unpack_from("<4sI", container, at)) for at in struct.unpack_from(f"<{count}I", container, 32)
    )
    return {tag: container[at + 8 : at + 8 + size] for at, tag, size in places}


def name_at(part: bytes, offset: int) -> str:
    return part[offset : part.index(0, offset)].decode()


def layout(shader: dict[bytes, bytes], forms: dict[bytes, int]) -> set[tuple[object, ...]]:
    """Each entry's stream, meaning, index, register and mask."""
    tag = next((tag for tag in forms if tag in shader), None)
    if tag is None:
        return set()
    part, size = shader[tag], forms[tag]
    count, start = struct.unpack_from("<II", part)
    entries: set[tuple[object, ...]] = set()
    for at in range(start, start + count * size, size):
        stream = struct.unpack_from("<I", part, at)[0] if size > 24 else 0
        name, index, value, _, register, mask = struct.unpack_from("<5IB", part, at + (4 if size > 24 else 0))
        if value not in MOVABLE and register != NO_REGISTER:
            entries.add((stream, name_at(part, name).upper(), index, register, mask))
    return entries


def declarations(part: bytes, name: str, of_type: int, offset: int) -> Iterator[str]:
    """Patterns for the lines that list a variable, and its members."""
    kind, _, rows, columns, elements, count, members = struct.unpack_from("<6HI", part, of_type)
    if kind == RESOURCE_CLASS:
        return
    shape = "}" if kind in STRUCT_CLASSES else ["[a-z0-9_]+", f"[a-z_]{columns}", *[f"{rows}x{columns}"] * 2][kind]
    length = rf"\[{elements}\]" if elements else ""
    yield rf"{shape} {re.escape(name)}{length};+ *; Offset: *{offset}\b"
    for member in range(members, members + 12 * count, 12):
        member_name, member_type, member_offset = struct.unpack_from("<3I", part, member)
        yield from declarations(part, name_at(part, member_name), member_type, offset + member_offset)


def reflection_fault(part: bytes, listing: str) -> str | None:
    """What the RDEF `part` has and the listing lacks."""
    buffer_count, buffers, binding_count, bindings, minor, major = struct.unpack_from("<4I2B", part)
    binding_size, variable_size = 40 if (major, minor) >= (5, 1) else 32, 40 if major >= 5 else 24
    bound = set()
    for at in range(bindings, bindings + binding_count * binding_size, binding_size):
        name, _, _, _, _, register, _, _ = struct.unpack_from("<8I", part, at)
        space = struct.unpack_from("<I", part, at + 32)[0] if binding_size == 40 else 0
        bound.add(name_at(part, name))
        place = f"{register},space{space}" if space else f"{register}"
        if not re.search(rf"^; {re.escape(name_at(part, name))} .*(cb|[stu]){place} *(\d+|unbounded)$", listing, re.M):
            return f"the binding of {name_at(part, name)}"
    # Buffers may share a name, so each section of the listing serves only one.
    sections = re.findall(r"^; (?:cbuffer|tbuffer|Resource bind info for) (\S+)\n; {\n(.*?)^; }", listing, re.M | re.S)
    for at in range(buffers, buffers + buffer_count * 24, 24):
        name, count, variables, size, _, _ = struct.unpack_from("<6I", part, at)
        names = bound & {name_at(part, name), name_at(part, name).removesuffix("[0]")}
        patterns = [rf"Size: *{size}\n"]
        for variable in range(variables, variables + count * variable_size, variable_size):
            variable_name, offset, _, _, of_type = struct.unpack_from("<5I", part, variable)
            patterns += declarations(part, name_at(part, variable_name), of_type, offset)
        found = next((it for it in sections if it[0] in names and all(re.search(p, it[1]) for p in patterns)), None)
        if found:
            sections.remove(found)
        elif names:
            return f"the layout of {name_at(part, name)}"
    return None


def compare(original: Path, converted: Path, verdict: Answer, listing: Path) -> tuple[str, str | None]:
    """Gives the kind of result, and the fault if there is one."""
    old, new = parts(original.read_bytes()), converted.read_bytes()
    if verdict.error:
        return "faults", verdict.error
    if verdict.digest != new[DIGEST]:
        return "faults", "the digest is not the one that the validator gives"
    for forms in SIGNATURES:
        if moved := layout(old, forms) ^ layout(parts(new), forms):
            return "faults", f"a signature differs in {moved}"
    if b"RDEF" not in old:
        return "accepted", None
    if missing := reflection_fault(old[b"RDEF"], listing.read_text() if listing.exists() else ""):
        return "faults", f"reflection lacks {missing}"
    return "accepted with reflection", None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", type=Path, help="a folder of .dxbc files")
    parser.add_argument("after", type=Path, help="the folder that opt --convert-dxbc made of it")
    arguments = parser.parse_args()

    outputs = sorted(arguments.after.rglob("*.dxil"))
    inputs = [(arguments.before / path.relative_to(arguments.after)).with_suffix(".dxbc") for path in outputs]
    with tempfile.TemporaryDirectory() as folder:
        listings = [Path(folder) / str(number) for number in range(len(outputs))]
        run(("disassemble", output, listing) for output, listing in zip(outputs, listings, strict=True))
        totals = tally(inputs, map(compare, inputs, outputs, validate_all(outputs), listings))
    return 1 if totals["faults"] or not outputs else 0


if __name__ == "__main__":
    sys.exit(main())
