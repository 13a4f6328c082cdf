#!/usr/bin/env python3
"""Replays public traces, and compares the results with those of an independent simulator.

Usage: bench/traces.py FOLDER [TRACE...]    (docs/simulator.md says where the traces come from)
"""

import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

DUNLIN = Path(__file__).resolve().parent.parent / "dunlin"
FIGURES = ("meanWaitSeconds", "maxWaitSeconds", "meanBoundedSlowdown", "predictionAccuracy")


@dataclass(frozen=True)
class Trace:
    file: str
    options: str
    tolerance: float
    fcfs: tuple[float, float, float]
    easy: tuple[float, float, float]
    accuracy: float


CURIE = Trace("CEA-curie.swf.gz", "", 0.03, (175_289, 521_929, 5_959), (7_064, 278_477, 228.5), 0.183)
TRACES = [
    Trace("KTH-SP2.swf", "", 0.01, (353_776, 946_685, 6_815), (6_835, 262_194, 92.69), 0.473),
    Trace("hpc2n.swf", "", 0.01, (5_589, 78_505, 47.04), (3_470, 81_059, 16.21), 0.459),
    Trace("wagap-2013.swf", "--cpus 2176", 0.01, (1_362, 47_802, 9.18), (1_359, 53_505, 8.64), 0.217),
    Trace("RICC-2010-2.swf.gz", "--jobs 50000", 0.03, (100_180, 293_697, 2_619), (33_048, 334_990, 793.7), 0.155),
    CURIE,
]


def simulate(file: Path, policy: str, options: str) -> tuple[dict[str, Any], float]:
    command = [str(DUNLIN), "simulate", str(file), "--json", "--policy", policy, *options.split()]
    start = time.monotonic()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return json.loads(output), time.monotonic() - start


def check(folder: Path, trace: Trace, policy: str, expected: tuple[float, ...]) -> bool:
    result, seconds = simulate(folder / trace.file, policy, trace.options)
    figures = [result[name] for name in FIGURES]
    off = max(abs(got / wanted - 1) for got, wanted in zip(figures, (*expected, trace.accuracy), strict=True))
    agrees: bool = off <= trace.tolerance and result["unfinished"] == 0
    print(
        f"| {trace.file} | {policy} | {result['jobs']:,} | {figures[0]:,.0f} | {figures[1]:,.0f} | {figures[2]:,.2f} "
        f"| {figures[3]:.3f} | {off:.2%}{'' if agrees else ' TOO FAR'} | {seconds:.1f} s |",
        flush=True,
    )
    return agrees


def main() -> int:
    if len(sys.argv) < 2 or not Path(sys.argv[1]).is_dir():
        print(__doc__, file=sys.stderr)
        return 2
    folder = Path(sys.argv[1])
    chosen = [trace for trace in TRACES if trace.file.startswith(tuple(sys.argv[2:]) or "")]
    subprocess.run([str(DUNLIN), "--version"], check=True, stdout=subprocess.DEVNULL)  # a build must not be timed
    print("| trace | policy | jobs | mean wait (s) | longest (s) | slowdown | accuracy | off by | time |")
    print("| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |")
    results = [
        check(folder, trace, policy, expected)
        for trace in chosen
        for policy, expected in (("fcfs", trace.fcfs), ("easy", trace.easy))
    ]
    if CURIE in chosen:
        # One job shows what starting and reading the file cost, which is the same for any number.
        base, tenth, whole = (simulate(folder / CURIE.file, "easy", f"--jobs {n}")[1] for n in (1, 29_554, 295_540))
        print(f"\nCurie under easy: {base:.1f} s to start and read, then {tenth - base:.1f} s for a tenth of the jobs")
        print(f"and {whole - base:.1f} s for all.")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
