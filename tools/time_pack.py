"""Measures archives beside zstd and xz: sizes, patches, packing and decoding, in CPU time on one thread.

    time_pack.py FOLDER...            a row for each folder of shaders
    time_pack.py --growth FOLDER      packing and opening 10,000 and 100,000 variants of its smallest shaders

It needs xz, CMake and zstd's library and headers.
"""

import argparse
import json
import random
import shutil
import subprocess
from pathlib import Path

from measuring import measure, peak_megabytes, ram_disk

ROOT = Path(__file__).resolve().parent.parent
SUFFIXES = {".dxil", ".dxbc", ".spv"}


def build_timer() -> Path:
    folder = ROOT / "target" / "time_pack"
    subprocess.run(["cmake", "-S", ROOT / "tools/pack", "-B", folder], check=True, stdout=subprocess.DEVNULL)
    subprocess.run(["cmake", "--build", folder, "--target", "time_reader"], check=True, stdout=subprocess.DEVNULL)
    return folder / "time_reader"


def time_reader(timer: Path, archive: Path, level: int, rounds: int) -> dict[str, float]:
    done = subprocess.run([timer, archive, str(level), str(rounds)], check=True, capture_output=True)
    return dict(json.loads(done.stdout))


def shaders_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.suffix in SUFFIXES)


def compare(folder: Path, shaderkiln: Path, timer: Path, level: int, scratch: Path) -> None:
    shaders, cache = shaders_in(folder), scratch / "cache"
    old, patch, archive = scratch / "old.kiln", scratch / "patch.kiln", scratch / "all.kiln"
    pack: list[str | Path] = [shaderkiln, "pack", cache, "-j", "1", "-q", "-o"]
    # The patch brings every twentieth shader, which the archive before it has never seen.
    cache.mkdir()
    for path in set(shaders) - set(shaders[10::20]):
        shutil.copy(path, cache)
    measure([*pack, old])
    for path in shaders[10::20]:
        shutil.copy(path, cache)
    measure([*pack, patch, "--patch-from", old])
    packing = measure([*pack, archive]).cpu

    solid = scratch / "solid"
    raw = solid.write_bytes(b"".join(path.read_bytes() for path in shaders))
    xz_packing = measure(["xz", "-9e", "-T1", solid]).cpu
    size, xz_size, patch_size = (path.stat().st_size for path in (archive, solid.with_suffix(".xz"), patch))
    times = time_reader(timer, archive, level, 7)
    one = times["decode"] / len(shaders)
    print(f"{folder}: {len(shaders):,} shaders, {raw:,} bytes")
    print(f"  size      {size:,}; solid xz -9e {xz_size:,} ({xz_size / size:.1f} times)")
    print(f"            zstd -{level} each {times['zstd_each_bytes']:,}, in groups {times['zstd_groups_bytes']:,}")
    print(f"  patch     {patch_size:,} ({patch_size / size:.1%})")
    print(f"  packing   {raw / packing / 1e6:.1f} MB/s; xz {raw / xz_packing / 1e6:.1f} MB/s")
    print(f"  decoding  {raw / times['decode'] / 1e6:.0f} MB/s; zstd each {raw / times['zstd_each'] / 1e6:.0f} MB/s")
    print(f"  memory    {times['memory'] / 1e6:.0f} MB")
    print(f"  a shader  {one * 1e6:.0f} us; zstd on a group of 1 MiB {times['zstd_group'] * 1e6:.0f} us")
    print(f"  opening   {times['open'] * 1e3:.1f} ms, tables {times['load'] * 1e3:.0f} ms")


def growth(folder: Path, shaderkiln: Path, timer: Path, scratch: Path) -> None:
    """Each variant has a digest of its own, and one bit flipped in its last instructions."""
    models = sorted((path.read_bytes() for path in shaders_in(folder)), key=len)[:100]
    cache, archive, draw, made = scratch / "cache", scratch / "all.kiln", random.Random(1), 0
    cache.mkdir()
    for count in (10_000, 100_000):
        for number in range(made, count):
            variant = bytearray(draw.choice(models))
            variant[4:20] = draw.randbytes(16)
            variant[-draw.randrange(16, 80)] ^= 1 << draw.randrange(8)
            (cache / f"{number:06}.dxil").write_bytes(variant)
        made = count
        pack: list[str | Path] = [shaderkiln, "pack", cache, "-j", "1", "-q", "-o", archive]
        seconds, peak, times = measure(pack).cpu, peak_megabytes(pack), time_reader(timer, archive, 0, 0)
        print(f"{count:,} shaders: {archive.stat().st_size:,} bytes, packed in {seconds:.1f} s and {peak:.0f} MB")
        print(f"  opening {times['open'] * 1e3:.0f} ms, tables {times['load'] * 1e3:.0f} ms")
        print(f"  the reader's memory {times['memory'] / 1e6:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--shaderkiln", type=Path, default=ROOT / "target/release/shaderkiln")
    parser.add_argument("--timer", type=Path, help="a build of tools/pack/time_reader.c, which is otherwise made")
    parser.add_argument("--zstd-level", type=int, default=19)
    parser.add_argument("--growth", action="store_true")
    arguments = parser.parse_args()
    timer = arguments.timer or build_timer()
    for folder in arguments.folders:
        with ram_disk() as scratch:
            if arguments.growth:
                growth(folder, arguments.shaderkiln, timer, Path(scratch))
            else:
                compare(folder, arguments.shaderkiln, timer, arguments.zstd_level, Path(scratch))


if __name__ == "__main__":
    main()
