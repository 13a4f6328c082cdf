"""Dunlin with default settings: a server, an agent and a Java client, each a process of its own."""

import json
import re
import statistics
import subprocess
from pathlib import Path
from typing import Any

import harness

BENCH = Path(__file__).resolve().parent.parent
DUNLIN = BENCH.parent / "dunlin"
ARRAY_PAIRS = 21


class Dunlin(harness.Peer):
    name = "dunlin"
    workloads = ("functions", "submissions", "commands", "latency", "efficiency", "queue")

    def start(self, slots: int, workload: str) -> None:
        self.version = harness.output(DUNLIN, "--version").split()[1]
        class_path = harness.output(DUNLIN, "classpath").strip()
        self.server = harness.daemon("server.log", DUNLIN, "server")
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
