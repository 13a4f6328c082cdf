"""Dunlin with default settings: a server, an agent and a Java client, each a process of its own.

With PEERS_DUNLIN=postgres the store is a PostgreSQL of the driver's own, and the server speaks TLS. With
PEERS_DUNLIN=require every task has a requirement.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

import harness

BENCH = Path(__file__).resolve().parent.parent
DUNLIN = BENCH.parent / "dunlin"
ARRAY_PAIRS = 21
ON_POSTGRES = os.environ.get("PEERS_DUNLIN") == "postgres"


def start_postgres() -> str:
    """Returns its URL. Only the driver's network namespace can reach it, and it ends with the driver."""
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    harness.check(installed, "PostgreSQL is missing: install Debian's package postgresql")
    programs = installed[-1].parent
    Path("postgres").mkdir()
    # PostgreSQL refuses to run as root, even as the make-believe root of a user namespace.
    if harness.read("/proc/self/uid_map").split()[2] == "1":
        unprivileged = ["unshare", "--map-user=65534", "--map-group=65534"]
    else:
        unprivileged = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
        Path.cwd().chmod(0o711)
        shutil.chown("postgres", "nobody")
    harness.output(*unprivileged, programs / "initdb", "--no-sync", "-U", "dunlin", "-A", "trust", "postgres")
    harness.daemon("postgres.log", *unprivileged, programs / "postgres", "-D", "postgres", "-h", "127.0.0.1", "-k", "")
    harness.wait_until(lambda: "ready to accept" in harness.read("postgres.log"), "PostgreSQL")
    return "jdbc:postgresql://127.0.0.1/postgres?user=dunlin"


class Dunlin(harness.Peer):
    name = f"dunlin-{os.environ.get('PEERS_DUNLIN', '')}".rstrip("-")
    workloads = ("functions", "bulk", "submissions", "commands", "latency", "efficiency", "queue", "failover")

    def start(self, slots: int, workload: str) -> None:
        self.version = harness.output(DUNLIN, "--version").split()[1]
        class_path = harness.output(DUNLIN, "classpath").strip()
        self.options = ["--tls", "--db", start_postgres()] if ON_POSTGRES else []
        self.server = harness.daemon("server.log", DUNLIN, "server", *self.options)
        if workload != "queue":
            harness.daemon("agent.log", DUNLIN, "agent", "--cpus", str(slots))
            harness.wait_until(lambda: "Joined" in harness.read("agent.log"), "the agent")
        harness.wait_until(lambda: "Listening" in harness.read("server.log"), "the server")
        self.jdk = Path(f"/proc/{self.server.pid}/exe").resolve().parent
        harness.output(self.jdk / "javac", "-cp", class_path, "-d", "classes", BENCH / "Driver.java")
        self.driver = subprocess.Popen(
            [self.jdk / "java", "-cp", f"{class_path}:classes", "Driver"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.ask("ready", 0)

    def ask(self, request: str, n: int, *argv: str) -> Any:
        assert self.driver.stdin and self.driver.stdout
        print(request, n, *argv, file=self.driver.stdin, flush=True)
        answer = self.driver.stdout.readline()
        harness.check(answer, "the driver failed")
        return json.loads(answer)

    def functions(self, n: int) -> int:
        return int(self.ask("map", n))

    def submissions(self, n: int) -> int:
        return int(self.ask("submit", n))

    def commands(self, argv: list[str], n: int) -> int:
        return int(self.ask("commands", n, *argv))

    def round_trips(self, n: int) -> list[float]:
        times = list(self.ask("round-trips", n))
        self.ask("audit", 0)
        return times

    def settle(self) -> None:
        self.ask("audit", 0)
        super().settle()

    def failovers(self, n: int) -> list[float]:
        harness.check(ON_POSTGRES, "only servers on PostgreSQL can fail over")
        harness.output(DUNLIN, "submit", "--shell", "echo started >> starts; exec sleep 3600")
        harness.wait_until(lambda: harness.read("starts"), "the long task")
        return [self.fail_over(f"standby-{turn}.log") for turn in range(n)]

    def fail_over(self, log: str) -> float:
        standby = harness.daemon(log, DUNLIN, "server", "--listen", "127.0.0.1:0", *self.options)
        harness.wait_until(lambda: "Standing by" in harness.read(log), "the standby")
        time.sleep(3)  # callers learn of it
        self.round_trips(1)
        self.server.kill()
        began = harness.now()
        self.ask("round-trips", 1)
        seconds = harness.now() - began
        self.server = standby
        harness.check(harness.read("starts") == "started\n", "the long task was started again")
        return seconds

    def queue_costs(self, n: int) -> harness.Result:
        pairs = [(self.ask("array", 10), self.ask("array", 10_000_000)) for _ in range(2 * ARRAY_PAIRS)]
        small, large = (statistics.median(times) for times in zip(*pairs[ARRAY_PAIRS:], strict=True))
        result = {"array_10_ms": round(small, 3), "array_10m_ms": round(large, 3)}
        for kind, size in (("rows", n), ("functions", n), ("jobs", n // 10)):
            before = self.live_heap_bytes()
            self.ask(f"queue-{kind}", size)
            result[f"{kind}_bytes_per_task"] = round((self.live_heap_bytes() - before) / size, 1)
        return result

    def live_heap_bytes(self) -> int:
        histogram = harness.output(self.jdk / "jcmd", str(self.server.pid), "GC.class_histogram")
        return int(re.findall(r"Total\s+\d+\s+(\d+)", histogram)[0])


harness.main(Dunlin())
