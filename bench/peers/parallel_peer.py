"""GNU parallel, with unbuffered output and a job log."""

import subprocess

import harness

PARALLEL = harness.HOME / "parallel/usr/bin/parallel"


class Parallel(harness.Peer):
    name = "parallel"
    workloads = ("commands", "efficiency")

    def start(self, slots: int, workload: str) -> None:
        harness.check(PARALLEL.exists(), f"{PARALLEL} is missing: run `install parallel`")
        self.slots = slots
        self.version = harness.output(PARALLEL, "--version").split()[2]

    def commands(self, argv: list[str], n: int) -> int:
        subprocess.run(
            [PARALLEL, "--plain", "--ungroup", "--jobs", str(self.slots), "-N0", "--joblog", "joblog", *argv],
            input=b"x\n" * n,
            check=True,
        )
        rows = [line.split("\t") for line in harness.read("joblog").splitlines()[1:]]
        return sum(row[6:8] == ["0", "0"] for row in rows)  # exit value, signal


harness.main(Parallel())
