"""Measures a Cluster Autoscaler binary with its Cluster API provider. It reads /proc, so it needs Linux."""

import contextlib
import http.client
import os
import re
import time
from pathlib import Path

from control_plane import LOOPBACK, as_flags, free_port, is_listening, running

LOOPS = r'cluster_autoscaler_function_duration_seconds_count\{function="main"\}'
NODES_ADDED = r"cluster_autoscaler_scaled_up_nodes_total"
QUIET_LOOPS = 2


def counter(metrics: str, name: str) -> float:
    found = re.search(rf"^{name} (\S+)", metrics, re.MULTILINE)
    return float(found[1]) if found else 0


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_mebibytes(pid: int) -> float:
    return (
        int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0])
        / 1024
    )


def measure(binary: Path, kubeconfig: Path) -> dict[str, float]:
    """It grows one group a loop, so its decision is complete at the end of the last loop that grew one."""
    port = free_port()
    flags = {
        "cloud-provider": "clusterapi",
        "kubeconfig": kubeconfig,
        "node-group-auto-discovery": "clusterapi:namespace=default",
        "address": f"{LOOPBACK}:{port}",
        "leader-elect": "false",
        "write-status-configmap": "false",
        "scale-down-unneeded-time": "10h",
    }
    log = kubeconfig.with_name("cluster-autoscaler.log")
    with running(
        [binary, *as_flags(flags)], log, lambda: is_listening(port)
    ) as process:
        loops = added = decided_loops = decided_cpu = 0.0
        while not added or loops < decided_loops + QUIET_LOOPS:
            if process.poll() is not None or (loops > 10 and not added):
                raise SystemExit(
                    f"Cluster Autoscaler stopped, or grew no group; see {log}"
                )
            time.sleep(2)
            with contextlib.closing(
                http.client.HTTPConnection(LOOPBACK, port, timeout=600)
            ) as connection:
                connection.request("GET", "/metrics")
                metrics = connection.getresponse().read().decode()
            if counter(metrics, LOOPS) > loops:
                loops = counter(metrics, LOOPS)
                if counter(metrics, NODES_ADDED) > added:
                    added, decided_loops, decided_cpu = (
                        counter(metrics, NODES_ADDED),
                        loops,
                        cpu_seconds(process.pid),
                    )
        loop_cpu = (cpu_seconds(process.pid) - decided_cpu) / (loops - decided_loops)
        return {
            "peerMemory": peak_mebibytes(process.pid),
            "peerCold": decided_cpu,
            "peerLoop": loop_cpu,
        }
