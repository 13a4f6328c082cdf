#!/usr/bin/env python3
"""Runs Dunlin beside its peers, one at a time, and prints the tables of docs/performance.md.

Usage: bench/run.py [PEER...]    (default: all; Dunlin always runs)

The peer dunlin-postgres is Dunlin on PostgreSQL, over TLS, and dunlin-require is Dunlin with a requirement.
"""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PEERS = Path(__file__).resolve().parent / "peers"
ROUNDS = int(os.environ.get("BENCH_ROUNDS", "3"))
POSTGRES = "dunlin-postgres"
REQUIRE = "dunlin-require"

Results = dict[tuple[str, str], dict[str, Any]]


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    figure: str
    sizes: dict[str, int]


def same_size(n: int, *peers: str) -> dict[str, int]:
    return dict.fromkeys(("dunlin", *peers), n)


WORKLOADS = [
    Workload("functions", "functions/s", "per_second", same_size(20_000, POSTGRES, "ray", "dask")),
    Workload("bulk", "functions/s, 200,000 at once", "per_second", same_size(200_000, POSTGRES, REQUIRE)),
    Workload("submissions", "functions/s, one by one", "per_second", same_size(20_000, POSTGRES)),
    Workload(
        "commands",
        "commands/s",
        "per_second",
        same_size(5_000, POSTGRES, REQUIRE, "xargs", "ray", "dask", "parallel") | {"slurm": 500, "condor": 500},
    ),
    Workload(
        "latency",
        "round trip p50, ms",
        "p50_ms",
        same_size(1_000, POSTGRES, "ray", "dask") | {"slurm": 100, "condor": 100},
    ),
    Workload(
        "efficiency",
        "share of ideal makespan",
        "efficiency",
        same_size(400, "xargs", "ray", "dask", "parallel", "slurm", "condor"),
    ),
    Workload("queue", "", "rows_bytes_per_task", same_size(1_000_000)),
    Workload("failover", "", "longest_seconds", {POSTGRES: 5}),
]

# These take minutes, and are too far behind for noise to matter, or have no peer to be compared with.
MEASURED_ONCE = {"dask", "parallel", "slurm", "condor", "queue", "failover"}


def measure(peer: str, workload: Workload) -> dict[str, Any]:
    driver, _, variant = peer.partition("-")
    command = [sys.executable, str(PEERS / f"{driver}_peer.py"), workload.name, str(workload.sizes[peer])]
    env = os.environ | {"PEERS_DUNLIN": variant}
    line = subprocess.run(command, check=True, env=env, text=True, stdout=subprocess.PIPE).stdout.splitlines()[-1]
    print(line, file=sys.stderr)
    return dict(json.loads(line))


def measure_all(chosen: list[str]) -> Results:
    """Close rivals take turns with fresh clusters, so that a noisy minute cannot favour one. The median counts."""
    results: Results = {}
    for workload in WORKLOADS:
        rounds: dict[str, list[dict[str, Any]]] = {peer: [] for peer in workload.sizes if not chosen or peer in chosen}
        for turn in range(ROUNDS):
            for peer, done in rounds.items():
                if turn == 0 or not {peer, workload.name} & MEASURED_ONCE:
                    done.append(measure(peer, workload))
        for peer, done in rounds.items():
            results[peer, workload.name] = sorted(done, key=lambda result: result[workload.figure])[len(done) // 2]
    return results


def print_table(rows: list[list[str]]) -> None:
    for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]:
        print("| " + " | ".join(row) + " |")
    print()


def print_figures(results: Results) -> None:
    shown = [workload for workload in WORKLOADS if workload.title]
    rows = [["system", *(workload.title for workload in shown)]]
    for peer, version in {peer: result["version"] for (peer, _), result in results.items()}.items():
        figures = [results.get((peer, workload.name), {}).get(workload.figure) for workload in shown]
        rows.append(
            [f"{peer} {version}", *("" if f is None else f"{f:,.0f}" if f >= 20 else f"{f:.3g}" for f in figures)]
        )
    print_table(rows)


def print_targets(results: Results) -> bool:
    """Returns whether every target that could be judged is met."""

    def ratio(workload: str, figure: str, their_workload: str, *peers: str) -> float | None:
        theirs = [results[peer, their_workload][figure] for peer in peers if (peer, their_workload) in results]
        return results["dunlin", workload][figure] / max(theirs) if theirs else None

    queue = results["dunlin", "queue"]
    targets = [
        (
            "functions through `map`, to the faster of Ray and Dask",
            ratio("functions", "per_second", "functions", "ray", "dask"),
            "at least",
            50,
        ),
        (
            "functions one by one, to the same",
            ratio("submissions", "per_second", "functions", "ray", "dask"),
            "at least",
            15,
        ),
        ("commands, to `xargs -P4`", ratio("commands", "per_second", "commands", "xargs"), "at least", 0.85),
        ("round trip p50, to Ray's", ratio("latency", "p50_ms", "latency", "ray"), "at most", 0.5),
        ("ideal makespan of 400 naps, to the actual", results["dunlin", "efficiency"]["efficiency"], "at least", 0.95),
        (
            "accepting an array of ten million, to one of ten",
            queue["array_10m_ms"] / queue["array_10_ms"],
            "at most",
            1.25,
        ),
        ("server heap for a queued row, bytes", queue["rows_bytes_per_task"], "at most", 300),
        ("server heap for a queued function, bytes", queue["functions_bytes_per_task"], "at most", 300),
        ("server heap for a queued job of one command, bytes", queue["jobs_bytes_per_task"], "at most", 300),
    ]
    for variant, how, least in (
        (POSTGRES, "on PostgreSQL over TLS, to embedded", 0.5),
        (REQUIRE, "with a requirement, to none", 0.9),
    ):
        for workload in WORKLOADS:
            if workload.figure == "per_second" and (variant, workload.name) in results:
                kept = results[variant, workload.name]["per_second"] / results["dunlin", workload.name]["per_second"]
                targets.append((f"{workload.title}, {how}", kept, "at least", least))
    if (POSTGRES, "failover") in results:
        longest = results[POSTGRES, "failover"]["longest_seconds"]
        targets.append(("from killing the active server to a new task's result, seconds", longest, "at most", 5))
    rows = [["measure", "result", "target", "met"]]
    for title, value, side, bound in targets:
        if value is not None:
            met = value >= bound if side == "at least" else value <= bound
            rows.append([title, f"{value:.3g}", f"{side} {bound}", "yes" if met else "no"])
    print_table(rows)
    return all(row[3] != "no" for row in rows)


def main() -> None:
    known = {peer for workload in WORKLOADS for peer in workload.sizes}
    if not set(sys.argv[1:]) <= known:
        sys.exit(f"usage: bench/run.py [{'|'.join(sorted(known))}]...")
    subprocess.run([PEERS.parent.parent / "dunlin", "--version"], check=True, stdout=sys.stderr)  # builds, if needed
    results = measure_all(["dunlin", *sys.argv[1:]] if sys.argv[1:] else [])
    print_figures(results)
    sys.exit(0 if print_targets(results) else 1)


if __name__ == "__main__":
    main()
