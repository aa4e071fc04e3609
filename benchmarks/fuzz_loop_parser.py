"""Loads seeded mutations of .loop files. Every failure must be an InputError that names a line.

python benchmarks/fuzz_loop_parser.py FOLDER_OF_LOOPS [--seconds 600] [--seed 0]
"""

import argparse
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from effortwise.loop.syntax.load import load_program
from effortwise.support.errors import InputError

PIECES = [
    *(bytes([byte]) for byte in b'"#:,/\\\t\r\n \x00\x1b\xff-~'),
    *(
        text.encode()
        for text in ("“", "”", "\ufeff", "\u2028", "\xa0", "İ", "ſ", "²", "٣", "9" * 5000, " " * 5000)
    ),
    *(b" then ", b" and ", b"..", b" 0 times", b" by 3 judges", b" with the result of x", b"/high", b'""'),
    *(
        b"\nescalate: opus/low, /max\n",
        b"\n  models: all fast, observe x\n",
        b"\nuse test\n",
        b"\ntarget: ~x\n",
    ),
]


def mutate(data: bytes, corpus: list[list[bytes]], rng: random.Random) -> bytes:
    lines = data.split(b"\n")
    at, donor = rng.randrange(len(lines)), rng.choice(rng.choice(corpus))
    line = lines[at]
    cut = rng.randint(0, len(line))
    lines[at : at + 1] = rng.choice(
        [
            [],
            [line, line],
            [donor, line],
            [line[: len(line) - len(line.lstrip())] + donor.lstrip(), line],
            [b" " * rng.randrange(9) + line.lstrip()],
            [line.swapcase()],
            [line[:cut]],
            [line[:cut] + line[cut + rng.randint(1, 8) :]],
            [line[:cut] + rng.choice(PIECES) + line[cut:]],
            [line[:cut] + rng.randbytes(1) + line[cut:]],
            [line[:cut] + donor[rng.randint(0, len(donor)) :]],
        ]
    )
    return b"\n".join(lines)


def outcome(path: Path) -> str:
    try:
        program = load_program(path)
    except InputError as error:
        return "refused with a line" if error.path and error.line else f"FAULT: no line in {error}"
    except Exception as error:
        return f"FAULT: {error!r}"
    return "loaded" if all(line.note for line in program.lines) else "FAULT: a line has no note"


def fuzz(folder: Path, seconds: float, seed: int) -> bool:
    paths = sorted(folder.rglob("*.loop"))
    corpus = [
        [line for line in path.read_bytes().splitlines() if line.strip()[:1] not in (b"", b"#")]
        for path in paths
    ]
    rng, counts, start, slowest = random.Random(seed), Counter[str](), time.monotonic(), 0.0
    while time.monotonic() - start < seconds:
        index = rng.randrange(len(paths))
        data = original = b"\n".join(corpus[index])
        for _ in range(rng.choice((1, 1, 2, 3, 8))):
            data = mutate(data, corpus, rng)
        paths[index].write_bytes(data)
        before = time.process_time()
        result = outcome(paths[index])
        slowest = max(slowest, time.process_time() - before)
        paths[index].write_bytes(original)
        if result.startswith("FAULT") and result not in counts:
            print(result, data, flush=True)
        counts[result] += 1
    print(f"{counts.total():,} inputs in {time.monotonic() - start:.0f} s: {dict(counts)}")
    print(f"slowest: {slowest * 1000:.0f} ms of CPU")
    return not any(result.startswith("FAULT") for result in counts)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(options.folder, Path(scratch, "loops"), copy_function=shutil.copyfile)
        sys.exit(0 if fuzz(copy, options.seconds, options.seed) else 1)
