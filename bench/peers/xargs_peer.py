"""xargs -P: no scheduler and no records, so the practical ceiling for starting processes."""

import subprocess

import harness


class Xargs(harness.Peer):
    name = "xargs"
    workloads = ("commands", "efficiency")

    def start(self, slots: int, workload: str) -> None:
        self.slots = slots
        self.version = harness.output("xargs", "--version").splitlines()[0].split()[-1]

    def commands(self, argv: list[str], n: int) -> int:
        # -I runs one process per line. xargs exits with 0 only if every one of them did.
        done = subprocess.run(["xargs", "-P", str(self.slots), "-I{}", *argv], input=b"x\n" * n)
        return n if done.returncode == 0 else 0


harness.main(Xargs())
