"""A throw-away etcd and kube-apiserver on loopback, holding a generated cluster."""

import base64
import contextlib
import http.client
import itertools
import json
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from parts import CAPI, Json, to_json

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
PROGRAMS = (
    Path(os.environ.get("OUTRIGGER_PROGRAMS", CACHE / "outrigger/programs"))
    / "kubernetes-1.34/bin"
)
LOOPBACK = "127.0.0.1"
ETCD_PREFIX = {
    "Node": "minions",
    "CustomResourceDefinition": "apiextensions.k8s.io/customresourcedefinitions",
    **{
        kind: f"{CAPI}/{kind.lower()}s"
        for kind in ("Machine", "MachineSet", "MachineDeployment")
    },
}


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return probe.getsockname()[1]


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


@contextlib.contextmanager
def running(
    command: list[str | Path], log: Path, ready: Callable[[], bool]
) -> Iterator[subprocess.Popen]:
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as process,
    ):
        try:
            give_up = time.monotonic() + 1800
            while not ready():
                if process.poll() is not None or time.monotonic() > give_up:
                    raise SystemExit(f"{command[0]} did not start; see {log}")
                time.sleep(1)
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def etcd(data: Path) -> Iterator[int]:
    port = free_port()
    client, peer = f"http://{LOOPBACK}:{port}", f"http://{LOOPBACK}:{free_port()}"
    flags = {
        "data-dir": data,
        "listen-client-urls": client,
        "advertise-client-urls": client,
        "listen-peer-urls": peer,
        "initial-advertise-peer-urls": peer,
        "initial-cluster": f"default={peer}",
        "quota-backend-bytes": 8_000_000_000,
        "snapshot-count": 100,
    }
    with running(
        [PROGRAMS / "etcd", *as_flags(flags)],
        data.with_suffix(".log"),
        lambda: is_listening(port),
    ):
        yield port


def as_flags(flags: dict[str, object]) -> list[str]:
    return [f"--{name}={value}" for name, value in flags.items()]


def store(objects: Iterable[Json], data: Path) -> None:
    """Writes straight into etcd, which is far faster than the API and keeps status and managedFields."""

    def put(item: Json) -> Json:
        kind, metadata = item["kind"], item["metadata"]
        parts = (
            "/registry",
            ETCD_PREFIX.get(kind, kind.lower() + "s"),
            metadata.get("namespace"),
            metadata["name"],
        )
        entry = {"key": "/".join(filter(None, parts)), "value": to_json(item)}
        return {
            "requestPut": {
                name: base64.b64encode(text.encode()).decode()
                for name, text in entry.items()
            }
        }

    unfinished = data.with_suffix(".unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)
    with etcd(unfinished) as port:
        connection = http.client.HTTPConnection(LOOPBACK, port, timeout=600)
        puts = map(put, objects)
        while batch := list(itertools.islice(puts, 100)):
            connection.request("POST", "/v3/kv/txn", json.dumps({"success": batch}))
            response = connection.getresponse()
            body = response.read()
            if response.status != 200:
                raise SystemExit(f"etcd answered {response.status}: {body[:300]!r}")
    unfinished.rename(data)


@contextlib.contextmanager
def serving(stored: Path, folder: Path) -> Iterator[Path]:
    """Serves a copy of the stored cluster, since the measurements change it. Yields its kubeconfig."""
    data, key, kubeconfig = (
        folder / "served",
        folder / "accounts.key",
        folder / "kubeconfig",
    )
    shutil.rmtree(data, ignore_errors=True)
    shutil.copytree(stored, data)
    subprocess.run(
        ["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True
    )
    port, token = free_port(), os.urandom(16).hex()
    (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    cluster = {
        "server": f"https://{LOOPBACK}:{port}",
        "certificate-authority": "apiserver.crt",
    }
    kubeconfig.write_text(
        json.dumps(
            {
                "apiVersion": "v1",
                "kind": "Config",
                "current-context": "benchmark",
                "contexts": [
                    {
                        "name": "benchmark",
                        "context": {"cluster": "benchmark", "user": "admin"},
                    }
                ],
                "clusters": [{"name": "benchmark", "cluster": cluster}],
                "users": [{"name": "admin", "user": {"token": token}}],
            }
        )
    )

    def answers(path: str) -> bool:
        command = [
            PROGRAMS / "kubectl",
            f"--kubeconfig={kubeconfig}",
            "get",
            "--raw",
            path,
        ]
        return subprocess.run(command, capture_output=True, check=False).returncode == 0

    def ready() -> bool:
        # Until its cache of pods has filled, the server turns cache-served lists away.
        return answers("/readyz") and answers(
            "/api/v1/pods?resourceVersion=0&fieldSelector=spec.nodeName=none"
        )

    with etcd(data) as etcd_port:
        flags = {
            "etcd-servers": f"http://{LOOPBACK}:{etcd_port}",
            "bind-address": LOOPBACK,
            "advertise-address": LOOPBACK,
            "secure-port": port,
            "cert-dir": folder,
            "token-auth-file": folder / "tokens.csv",
            "authorization-mode": "RBAC",
            "service-account-issuer": cluster["server"],
            "service-account-key-file": key,
            "service-account-signing-key-file": key,
            "service-cluster-ip-range": "10.96.0.0/24",
            "endpoint-reconciler-type": "none",
            # On a slow machine, these two would cut a list of all pods short.
            "request-timeout": "10m",
            "etcd-compaction-interval": "0",
        }
        with running(
            [PROGRAMS / "kube-apiserver", *as_flags(flags)],
            folder / "apiserver.log",
            ready,
        ):
            yield kubeconfig
    shutil.rmtree(data)
