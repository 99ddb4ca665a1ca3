#!/usr/bin/env python3
"""Generates clusters, serves each from a real kube-apiserver, and prints the tables of docs/performance.md."""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import control_plane
import generator
import peer
import pools
from parts import to_json

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "benchmark/target"
LAUNCHER = ROOT / "cli/target/bin/outrigger"
CLUSTERS = ["plain-500", "plain-1000", "plain-5000", "unkind-500", "unkind-5000"]
FUNCTION_FLAGS = re.findall(
    r"JAVA_TOOL_OPTIONS: (.*)", (ROOT / "template.yaml").read_text()
)[0].split()
SMALL_HEAP = "-Xmx160m"
ROWS = {
    "coldMemory": "Cold `plan`: peak RSS, MiB",
    "smallHeapMemory": f"Cold `plan` with `{SMALL_HEAP}`: peak RSS, MiB",
    "coldCpu": "Cold `plan`: CPU, s",
    "warmScan": "Warm full scan: CPU, s",
    "quietTick": "Quiet tick: CPU, ms",
    "stateSize": "State document, KB",
    "peerMemory": "Cluster Autoscaler: peak RSS, MiB",
    "peerCold": "Cluster Autoscaler: CPU from start to its last growth, s",
    "peerLoop": "Cluster Autoscaler: CPU of a later loop, s",
}


def build() -> None:
    subprocess.run([ROOT / "testbed/install-programs"], check=True, stdout=sys.stderr)
    maven = [
        "mvn",
        "--batch-mode",
        "--quiet",
        "-Dquick",
        "-DskipTests",
        "-pl",
        "acceptance",
        "-am",
        "package",
    ]
    subprocess.run(maven, cwd=ROOT, check=True, stdout=sys.stderr)
    subprocess.run([ROOT / "outrigger", "--version"], check=True, stdout=sys.stderr)


def plan(
    source: list[str | Path],
    config: Path,
    options: str = "",
    stdin: Iterable[str] = (),
    pending: int = generator.PENDING_PODS,
) -> tuple[float, float]:
    """The CPU seconds and peak MiB of one process that decides about every pod and node."""
    report = WORK / "report.json"
    with report.open("w") as output:
        process = subprocess.Popen(
            ["sh", LAUNCHER, "plan", *source, "--config", config, "--output", "json"],
            env={
                **os.environ,
                "JAVA_OPTS": f"{os.environ.get('JAVA_OPTS', '')} {options}",
            },
            stdin=subprocess.PIPE,
            stdout=output,
            text=True,
        )
        with process.stdin:
            process.stdin.writelines(stdin)
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"plan failed with JAVA_OPTS={options}")
    decided = json.loads(report.read_text())
    grows = decided["scaleUp"] or decided["launches"]
    if len(decided["pendingPods"]) != pending or not grows:
        raise SystemExit(f"plan did not decide about every pending pod; see {report}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (
        1 << 20 if sys.platform == "darwin" else 1 << 10
    )


def java(main: str, *arguments: str | Path) -> str:
    """Runs a benchmark of the acceptance module with the Lambda's JVM flags."""
    classpath = os.pathsep.join(
        [str(ROOT / "acceptance/target/test-classes"), str(ROOT / "cli/target/lib/*")]
    )
    command = [
        "java",
        *FUNCTION_FLAGS,
        "-cp",
        classpath,
        f"dev.outrigger.acceptance.benchmark.{main}",
        *arguments,
    ]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def write_configuration(nodes: int, unkind: bool) -> Path:
    config = WORK / "config.json"
    config.write_text(json.dumps(generator.configuration(nodes, unkind)))
    return config


def measure_cluster(name: str, autoscaler: Path | None) -> dict[str, float]:
    nodes, unkind = int(name.partition("-")[2]), name.startswith("unkind")
    config = write_configuration(nodes, unkind)
    if not (WORK / name).exists():
        control_plane.store(generator.generate(nodes, unkind), WORK / name)
    with control_plane.serving(WORK / name, WORK) as kubeconfig:
        figures = {}
        figures["coldCpu"], figures["coldMemory"] = plan(
            ["--kubeconfig", kubeconfig], config
        )
        figures["smallHeapMemory"] = plan(
            ["--kubeconfig", kubeconfig], config, SMALL_HEAP
        )[1]
        print(name, figures, file=sys.stderr)
        (WORK / "state").unlink(missing_ok=True)
        figures |= json.loads(java("WarmBenchmark", kubeconfig, config, WORK / "state"))
        if autoscaler:
            figures |= peer.measure(autoscaler, kubeconfig)
    print(name, figures, file=sys.stderr)
    return figures


def measure_snapshot(nodes: int) -> str:
    size = 0

    def text() -> Iterable[str]:
        nonlocal size
        yield '{"apiVersion":"v1","items":['
        for index, item in enumerate(generator.generate(nodes, unkind=False)):
            line = ("," if index else "") + to_json(dict(reversed(item.items()))) + "\n"
            size += len(line)
            yield line
        yield '],"kind":"List"}'

    cpu, memory = plan(
        ["--snapshot", "-"],
        write_configuration(nodes, unkind=False),
        SMALL_HEAP,
        text(),
    )
    return f"A snapshot of {size / 1e6:,.0f} MB, each kind last, `{SMALL_HEAP}`: {memory:.0f} MiB, {cpu:.1f} s of CPU"


def measure_pool() -> str:
    config = WORK / "config.json"
    config.write_text(json.dumps(pools.configuration()))
    rows = ["| Pending pods | CPU | Peak RSS |", "|---|---|---|"]
    for title, spec in pools.BURSTS.items():
        items = list(pools.pods(spec))
        snapshot = to_json({"apiVersion": "v1", "kind": "List", "items": items})
        cpu, memory = plan(["--snapshot", "-"], config, "", [snapshot], len(items))
        summary = json.loads((WORK / "report.json").read_text())["summary"]
        if summary["pendingPods"]["scaleUp"] != len(items):
            raise SystemExit(f"{title}: some pods get no node: {summary}")
        rows.append(f"| {title} | {cpu:.1f} s | {memory:.0f} MiB |")
    return "\n".join(rows)


def print_table(results: dict[str, dict[str, float]]) -> None:
    print("| | " + " | ".join(results) + " |\n|---|" + "---|" * len(results))
    for key, title in ROWS.items():
        if all(key in figures for figures in results.values()):
            cells = [
                f"{figures[key]:,.0f}"
                if figures[key] >= 100
                else f"{figures[key]:.2g}"
                if figures[key] < 10
                else f"{figures[key]:.0f}"
                for figures in results.values()
            ]
            print(f"| {title} | " + " | ".join(cells) + " |")


def part(name: str) -> str:
    if not re.fullmatch(r"(plain|unkind|snapshot)-[1-9]\d{2,}|pool|decide", name):
        raise argparse.ArgumentTypeError(
            "expected plain-NODES, unkind-NODES, snapshot-NODES (100 or more), pool or decide"
        )
    return name


def main() -> None:
    everything = [*CLUSTERS, "snapshot-5000", "pool", "decide"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts",
        nargs="*",
        type=part,
        default=everything,
        help=f"default: {' '.join(everything)}",
    )
    parser.add_argument(
        "--cluster-autoscaler",
        type=Path,
        metavar="BINARY",
        help="measure it on the same clusters",
    )
    parser.add_argument(
        "--no-build", action="store_true", help="measure the last build"
    )
    arguments = parser.parse_args()

    # Ending by an exception stops the servers too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    WORK.mkdir(exist_ok=True)
    if not arguments.no_build:
        build()
    clusters = [
        name for name in arguments.parts if name.startswith(("plain", "unkind"))
    ]
    if clusters:
        print_table(
            {
                name: measure_cluster(name, arguments.cluster_autoscaler)
                for name in clusters
            }
        )
    for name in arguments.parts:
        if name.startswith("snapshot"):
            print("\n" + measure_snapshot(int(name.partition("-")[2])))
        elif name == "pool":
            print("\n" + measure_pool())
        elif name == "decide":
            print("\n" + java("DecideBenchmark"))
            print("\n" + java("DeviceBenchmark"))


if __name__ == "__main__":
    main()
