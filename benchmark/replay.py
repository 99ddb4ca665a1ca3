#!/usr/bin/env python3
"""Replays one day of each named trace with `outrigger simulate`, and prints a table. See docs/simulate.md."""

import argparse
import csv
import json
import math
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

LAUNCHER = Path(__file__).resolve().parent.parent / "outrigger"
COLUMNS = ["workload", "kind", "start_s", "end_s", "cpu_m", "memory_mib", "gpu"]
DAY = 24 * 3600
WARM_UP = 4 * 3600

# Typical requests on an EKS node, in millicores and MiB.
DAEMON_SETS = {
    "cni": (50, 0),
    "kube-proxy": (100, 0),
    "disks": (30, 120),
    "logs": (100, 128),
    "metrics": (100, 200),
}

FEW_TYPES = [
    "m6i.xlarge",
    "m6i.4xlarge",
    "c6i.2xlarge",
    "c6i.8xlarge",
    "r6i.2xlarge",
    "r6i.8xlarge",
]
MANY_TYPES = [
    f"{family}.{size}"
    for family in ("m6i", "c6i", "r6i", "m6a", "c6a", "r6a", "m7i")
    for size in ("large", "xlarge", "2xlarge", "4xlarge", "8xlarge", "16xlarge")
][:40]


def read_csv(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def node_group(instance_type):
    name = instance_type["name"]
    allocatable = {
        "cpu": instance_type["alloc_cpu_m"] + "m",
        "memory": instance_type["alloc_memory_mib"] + "Mi",
        "pods": instance_type["max_pods"],
    }
    return {
        "name": name,
        "min": 0,
        "max": 5000,
        "nodeSelector": {"pool": name},
        "hourlyPrice": float(instance_type["on_demand_usd"]),
        "template": {"allocatable": allocatable},
    }


def fits(pod, instance_type):
    daemon_cpu, daemon_memory = map(sum, zip(*DAEMON_SETS.values(), strict=True))
    return (
        float(pod["gpu"] or 0) == 0
        and float(pod["cpu_m"]) + daemon_cpu <= float(instance_type["alloc_cpu_m"])
        and float(pod["memory_mib"]) + daemon_memory
        <= float(instance_type["alloc_memory_mib"])
    )


def write_day(pods, day, path):
    """Writes the warm-up that starts on the given day, and the 24 hours after it."""
    length = WARM_UP + DAY
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = csv.DictWriter(file, COLUMNS, extrasaction="ignore")
        rows.writeheader()
        for name, requests in DAEMON_SETS.items():
            rows.writerow(
                dict(
                    zip(COLUMNS, (name, "daemon", 0, length, *requests, 0), strict=True)
                )
            )
        for pod in pods:
            start = max(60 * math.floor(float(pod["start_s"]) / 60) - day * DAY, 0)
            end = min(60 * math.ceil(float(pod["end_s"]) / 60) - day * DAY, length)
            if start < end:
                rows.writerow(pod | {"start_s": start, "end_s": end})


def simulate(trace, config):
    command = [
        LAUNCHER,
        "simulate",
        "--trace",
        trace,
        "--config",
        config,
        "--warm-up",
        f"{WARM_UP}s",
        "-o",
        "json",
    ]
    finished = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if finished.returncode != 0:
        sys.exit(finished.returncode)
    return json.loads(finished.stdout)


def print_row(trace, types, ratio, evictions, pending):
    print(
        f"| {trace} | {types} | {ratio:.3f} | {evictions:,} | {pending:,.0f} |",
        flush=True,
    )


def run(folder, names, day, options):
    catalog = {row["name"]: row for row in read_csv(folder / "ec2.csv")}
    results = []
    print(
        "| Trace | Types | Cost over the bound | Evictions | Pod-minutes pending |\n|---|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as scratch:
        trace, config = Path(scratch, "day.csv"), Path(scratch, "config.json")
        for name in names:
            pods = read_csv(folder / f"{name}.csv")
            write_day(
                [
                    pod
                    for pod in pods
                    if any(fits(pod, catalog[small]) for small in FEW_TYPES)
                ],
                day,
                trace,
            )
            for types in (FEW_TYPES, MANY_TYPES):
                config.write_text(
                    json.dumps(
                        options
                        | {"nodeGroups": [node_group(catalog[each]) for each in types]}
                    )
                )
                report = simulate(trace, config)
                if not report["bound"]:
                    sys.exit(f"{name}.csv has no pods on day {day}")
                results.append(
                    (
                        report["cost"] / report["bound"],
                        report["evictions"],
                        report["podMinutesPending"],
                    )
                )
                print_row(name, len(types), *results[-1])
    ratios, evictions, pending = zip(*results, strict=True)
    print_row(
        "Mean and sums", "", statistics.mean(ratios), sum(evictions), sum(pending)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds ec2.csv and the traces")
    parser.add_argument(
        "traces", nargs="+", metavar="NAME", help="a trace's file name, without .csv"
    )
    parser.add_argument(
        "--day",
        type=int,
        default=1,
        help="the day on which the warm-up starts, counted from 0",
    )
    parser.add_argument(
        "--option",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="an option of Outrigger",
    )
    arguments = parser.parse_args()
    options = dict(option.partition("=")[::2] for option in arguments.option)
    try:
        run(arguments.folder, arguments.traces, arguments.day, options)
    except (OSError, ValueError) as failure:
        sys.exit(f"cannot read the input: {failure}")
    except KeyError as missing:
        sys.exit(f"the folder's files lack the column or instance type {missing}")


if __name__ == "__main__":
    main()
