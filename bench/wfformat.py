"""Reads a recorded workflow in WfFormat 1.5, with no help from Dunlin."""

import json
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Workflow:
    seconds: dict[str, float]
    parents: dict[str, list[str]]


def read(file: Path) -> Workflow:
    workflow = json.loads(file.read_text(encoding="utf-8"))["workflow"]
    return Workflow(
        {task["id"]: task["runtimeInSeconds"] for task in workflow["execution"]["tasks"]},
        {task["id"]: task["parents"] for task in workflow["specification"]["tasks"]},
    )


def write(workflow: Workflow, file: Path) -> None:
    declared = [{"id": task, "parents": parents} for task, parents in workflow.parents.items()]
    runs = [{"id": task, "runtimeInSeconds": seconds} for task, seconds in workflow.seconds.items()]
    file.write_text(json.dumps({"workflow": {"specification": {"tasks": declared}, "execution": {"tasks": runs}}}))


def chain(size: int, seconds: float) -> Workflow:
    parents = {f"t{i}": [f"t{i - 1}"] if i else [] for i in range(size)}
    return Workflow(dict.fromkeys(parents, seconds), parents)


def fan_in(size: int, seconds: float) -> Workflow:
    parents: dict[str, list[str]] = {f"t{i}": [] for i in range(size - 1)}
    parents["last"] = list(parents)
    return Workflow(dict.fromkeys(parents, seconds), parents)
