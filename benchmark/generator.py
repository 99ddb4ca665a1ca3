"""Generates EKS-like clusters. Equal arguments give equal objects.

A plain cluster has three node groups over three zones, and 30 pods a node: 4 of DaemonSets, and 26 of ReplicaSets
whose sizes have a long tail. A fifth of the nodes are under half full. Some workloads have a budget, anti-affinity or a
spread. The pending pods have 8 shapes, and fit no existing node.

In an unkind cluster each workload is a StatefulSet or a Job, whose every pod has labels of its own. Half of them have
anti-affinity or a spread, and there are 100 groups and 2 budgets for every 5 nodes.
"""

import collections
import math
import random
import uuid
from collections.abc import Iterator, Sequence
from typing import Any

from parts import (
    CAPI,
    CPU_SIZES,
    DAEMON_SETS,
    EPOCH,
    GENERAL,
    GROUP,
    HOSTNAME,
    IDLE_PER_CYCLE,
    MIB_PER_MILLI_CPU,
    NAMESPACES,
    PENDING_SHAPES,
    POOL_CYCLE,
    REGISTRY,
    REPLICA_COUNTS,
    UNKIND_GROUPS,
    WORKLOAD_PODS_PER_NODE,
    ZONE,
    ZONES,
    Json,
    Node,
    Pool,
    managed_by,
    owner_reference,
    pod_template,
    token_volume,
)

PENDING_PODS = 1000


class Generator:
    """Yields Kubernetes objects; every random choice comes from the seed."""

    def __init__(self, seed: int | str, unkind: bool = False) -> None:
        self.random = random.Random(seed)
        self.unkind = unkind
        self.budgets_left = 0

    def hex(self, digits: int) -> str:
        return f"{self.random.getrandbits(4 * digits):0{digits}x}"

    def suffix(self, length: int = 5) -> str:
        return "".join(self.random.choices("bcdfghjklmnpqrstvwxz2456789", k=length))

    def timestamp(self) -> str:
        hour, second = divmod(self.random.randrange(86400), 3600)
        return f"2025-01-01T{hour:02d}:{second // 60:02d}:{second % 60:02d}Z"

    def new(
        self,
        api_version: str,
        kind: str,
        name: str,
        namespace: str | None = None,
        metadata: Json | None = None,
        **body: Any,
    ) -> Json:
        meta = {
            "name": name,
            "uid": str(uuid.UUID(int=self.random.getrandbits(128), version=4)),
            "creationTimestamp": self.timestamp(),
            **(metadata or {}),
        }
        if namespace:
            meta["namespace"] = namespace
        return {"apiVersion": api_version, "kind": kind, "metadata": meta, **body}

    def plan_nodes(self, count: int) -> list[Node]:
        nodes = []
        for i in range(count):
            ip, zone = (
                f"10.{1 + i // 62500}.{i // 250 % 250}.{4 + i % 250}",
                ZONES[i % len(ZONES)],
            )
            position = i % len(POOL_CYCLE)
            nodes.append(
                Node(
                    f"ip-{ip.replace('.', '-')}.ec2.internal",
                    ip,
                    POOL_CYCLE[position],
                    zone,
                    f"aws:///{zone}/i-0{self.hex(16)}",
                    position < IDLE_PER_CYCLE,
                    f"group-{i % UNKIND_GROUPS}"
                    if self.unkind
                    else POOL_CYCLE[position].name,
                )
            )
        return nodes

    def cluster(self, nodes: list[Node]) -> Iterator[Json]:
        self.budgets_left = (
            len(nodes) * 2 // 5 if self.unkind else len(nodes) * WORKLOAD_PODS_PER_NODE
        )
        for name in NAMESPACES:
            yield self.new(
                "v1",
                "Namespace",
                name,
                spec={"finalizers": ["kubernetes"]},
                status={"phase": "Active"},
            )
        images = [
            {
                "names": [
                    f"{REGISTRY}/service-{i}@sha256:{self.hex(64)}",
                    f"{REGISTRY}/service-{i}:1.42.0",
                ],
                "sizeBytes": self.random.randrange(10**7, 10**9),
            }
            for i in range(300)
        ]
        for node in nodes:
            yield self.node(node, self.random.sample(images, 30))
        for name, cpu_milli in DAEMON_SETS:
            template = pod_template(name, cpu_milli, 64)
            template["spec"]["tolerations"] = [{"operator": "Exists"}]
            owner = self.new(
                "apps/v1",
                "DaemonSet",
                name,
                "kube-system",
                spec={"selector": {"matchLabels": {"app": name}}, "template": template},
            )
            yield owner
            yield from self.pods(owner, nodes)
        slots = collections.defaultdict(list)
        for node in nodes:
            for cpu_milli in self.pod_sizes(node):
                slots[node.pool, cpu_milli].append(node)
        for (pool, cpu_milli), hosts in slots.items():
            self.random.shuffle(hosts)
            while hosts:
                replicas = min(len(hosts), self.random.choice(REPLICA_COUNTS))
                yield from self.workload(
                    pool, cpu_milli, [hosts.pop() for _ in range(replicas)]
                )

    def node(self, node: Node, images: list[Json]) -> Json:
        pool = node.pool
        labels = {
            "pool": pool.name,
            HOSTNAME: node.name,
            ZONE: node.zone,
            "kubernetes.io/os": "linux",
            "kubernetes.io/arch": "amd64",
            "beta.kubernetes.io/os": "linux",
            "beta.kubernetes.io/arch": "amd64",
            "topology.kubernetes.io/region": "us-east-1",
            "node.kubernetes.io/instance-type": pool.instance_type,
            "beta.kubernetes.io/instance-type": pool.instance_type,
            "failure-domain.beta.kubernetes.io/zone": node.zone,
            "topology.ebs.csi.aws.com/zone": node.zone,
            GROUP: node.group,
            "eks.amazonaws.com/capacityType": "ON_DEMAND",
            "eks.amazonaws.com/nodegroup-image": "ami-0123456789abcdef0",
        }
        meta = {
            "labels": labels,
            "annotations": {
                "alpha.kubernetes.io/provided-node-ip": node.ip,
                "node.alpha.kubernetes.io/ttl": "0",
                "volumes.kubernetes.io/controller-managed-attach-detach": "true",
            },
        }
        allocatable = {
            "cpu": f"{pool.cpu_milli}m",
            "memory": f"{pool.memory_mib}Mi",
            "pods": str(pool.max_pods),
            "ephemeral-storage": "76224326324",
        }
        status = {
            "allocatable": allocatable,
            "capacity": {
                **allocatable,
                "cpu": str(round(pool.cpu_milli / 1000)),
                "memory": f"{pool.memory_mib + 1024}Mi",
            },
            "conditions": [
                {
                    "type": kind,
                    "status": state,
                    "reason": reason,
                    "message": f"kubelet: {reason}",
                    "lastHeartbeatTime": self.timestamp(),
                    "lastTransitionTime": EPOCH,
                }
                for kind, state, reason in (
                    ("MemoryPressure", "False", "KubeletHasSufficientMemory"),
                    ("DiskPressure", "False", "KubeletHasNoDiskPressure"),
                    ("PIDPressure", "False", "KubeletHasSufficientPID"),
                    ("Ready", "True", "KubeletReady"),
                )
            ],
            "addresses": [
                {"type": "InternalIP", "address": node.ip},
                {"type": "InternalDNS", "address": node.name},
                {"type": "Hostname", "address": node.name},
            ],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": 10250}},
            "nodeInfo": {
                "machineID": self.hex(32),
                "systemUUID": self.hex(32),
                "bootID": self.hex(32),
                "kernelVersion": "6.12.40-64.114.amzn2023.x86_64",
                "osImage": "Amazon Linux 2023",
                "kubeletVersion": "v1.34.1-eks-113cf36",
                "containerRuntimeVersion": "containerd://2.1.4",
                "kubeProxyVersion": "",
                "operatingSystem": "linux",
                "architecture": "amd64",
            },
            "images": images,
        }
        meta["managedFields"] = [
            managed_by("kubelet", {"metadata": meta}),
            managed_by("kubelet", {"status": status}, subresource="status"),
        ]
        return self.new(
            "v1",
            "Node",
            node.name,
            metadata=meta,
            spec={"providerID": node.provider_id},
            status=status,
        )

    def pod_sizes(self, node: Node) -> list[int]:
        """CPU requests of a node's workload pods: grows random pods up to a target utilisation."""
        low, high = (
            (0.25, 0.45)
            if node.idle
            else (0.65, 0.9)
            if node.pool is GENERAL
            else (0.88, 0.96)
        )
        room = (
            node.pool.cpu_milli * self.random.uniform(low, high)
            - sum(cpu for _, cpu in DAEMON_SETS)
            - WORKLOAD_PODS_PER_NODE * CPU_SIZES[0]
        )
        steps = [0] * WORKLOAD_PODS_PER_NODE
        for i in self.random.choices(range(len(steps)), k=150):
            if steps[i] + 1 < len(CPU_SIZES):
                growth = CPU_SIZES[steps[i] + 1] - CPU_SIZES[steps[i]]
                if growth <= room:
                    room -= growth
                    steps[i] += 1
        return [CPU_SIZES[step] for step in steps]

    def workload(self, pool: Pool, cpu_milli: int, hosts: list[Node]) -> Iterator[Json]:
        """A controller with one pod on each of `hosts`, and sometimes a PodDisruptionBudget."""
        app, namespace = f"service-{self.suffix(7)}", self.random.choice(NAMESPACES)
        draw, constraint = self.random.random(), None
        if draw < (0.25 if self.unkind else 0.1) and len(set(hosts)) == len(hosts):
            constraint = "anti-affinity"
        elif (draw < 0.5) if self.unkind else (draw > 0.85):
            constraint = "spread"
        template = pod_template(
            app,
            cpu_milli,
            int(cpu_milli * MIB_PER_MILLI_CPU[pool]),
            self.random.randint(3, 14),
            None if pool is GENERAL else pool,
            constraint,
        )
        yield from self.controller(
            self.workload_kind(), app, namespace, template, hosts
        )
        if (
            len(hosts) > 1
            and self.random.random() < (0.35 if self.unkind else 0.25)
            and self.budgets_left
        ):
            self.budgets_left -= 1
            allowed = math.ceil(len(hosts) / 4)
            yield self.new(
                "policy/v1",
                "PodDisruptionBudget",
                app,
                namespace,
                {"generation": 1},
                spec={
                    "maxUnavailable": "25%",
                    "selector": {"matchLabels": {"app": app}},
                },
                status={
                    "observedGeneration": 1,
                    "disruptionsAllowed": allowed,
                    "currentHealthy": len(hosts),
                    "desiredHealthy": len(hosts) - allowed,
                    "expectedPods": len(hosts),
                },
            )

    def workload_kind(self) -> str:
        return (
            self.random.choice(("StatefulSet", "Job")) if self.unkind else "ReplicaSet"
        )

    def pending(self, count: int) -> Iterator[Json]:
        for i, (cpu_milli, pool, constraint) in enumerate(PENDING_SHAPES):
            app, replicas = f"pending-{i}", len(range(i, count, len(PENDING_SHAPES)))
            if replicas:
                template = pod_template(app, cpu_milli, 4096, 8, pool, constraint)
                yield from self.controller(
                    self.workload_kind(),
                    app,
                    NAMESPACES[i],
                    template,
                    [None] * replicas,
                )

    def controller(
        self,
        kind: str,
        app: str,
        namespace: str,
        template: Json,
        hosts: Sequence[Node | None],
    ) -> Iterator[Json]:
        revision = self.suffix(10)
        template["metadata"]["labels"]["pod-template-hash"] = revision
        spec = {
            "replicas": len(hosts),
            "template": template,
            "selector": {"matchLabels": {"app": app, "pod-template-hash": revision}},
        }
        api = "batch/v1" if kind == "Job" else "apps/v1"
        if kind == "Job":
            spec["parallelism"] = spec.pop("replicas")
        meta = {
            "labels": template["metadata"]["labels"],
            "managedFields": [
                managed_by("kube-controller-manager", {"spec": spec}, apiVersion=api)
            ],
        }
        owner = self.new(
            api,
            kind,
            f"{app}-{revision}",
            namespace,
            meta,
            spec=spec,
            status={"replicas": len(hosts)},
        )
        yield owner
        yield from self.pods(owner, hosts)

    def pods(self, owner: Json, hosts: Sequence[Node | None]) -> Iterator[Json]:
        """One pod of `owner` on each host; a host of None gives an unschedulable pod."""
        template, prefix = owner["spec"]["template"], owner["metadata"]["name"] + "-"
        container, digest = template["spec"]["containers"][0], self.hex(64)
        meta = {
            **template["metadata"],
            "generateName": prefix,
            "ownerReferences": [owner_reference(owner)],
        }
        tolerations = template["spec"].get("tolerations") or [
            {
                "key": f"node.kubernetes.io/{key}",
                "operator": "Exists",
                "effect": "NoExecute",
                "tolerationSeconds": 300,
            }
            for key in ("not-ready", "unreachable")
        ]
        managed_fields, names = None, set()
        for host in hosts:
            while (name := prefix + self.suffix()) in names:
                pass
            names.add(name)
            mount = {
                "name": f"kube-api-access-{self.suffix()}",
                "readOnly": True,
                "mountPath": "/var/run/secrets/kubernetes.io/serviceaccount",
            }
            spec = {
                **template["spec"],
                "containers": [{**container, "volumeMounts": [mount]}],
                "volumes": [token_volume(mount["name"])],
                "tolerations": tolerations,
                "serviceAccount": "default",
                "priority": 0,
                "enableServiceLinks": True,
                "preemptionPolicy": "PreemptLowerPriority",
            }
            if host:
                spec["nodeName"] = host.name
                status = self.running_status(host, container["image"], digest, mount)
                if (
                    owner["kind"] == "DaemonSet"
                ):  # as the DaemonSet controller pins its pods
                    spec["affinity"] = {
                        "nodeAffinity": {
                            "requiredDuringSchedulingIgnoredDuringExecution": {
                                "nodeSelectorTerms": [
                                    {
                                        "matchFields": [
                                            {
                                                "key": "metadata.name",
                                                "operator": "In",
                                                "values": [host.name],
                                            }
                                        ]
                                    }
                                ]
                            }
                        }
                    }
            else:
                status = {
                    "phase": "Pending",
                    "qosClass": "Burstable",
                    "conditions": [
                        {
                            "type": "PodScheduled",
                            "status": "False",
                            "reason": "Unschedulable",
                            "message": "no nodes are available: Insufficient cpu.",
                            "lastTransitionTime": EPOCH,
                        }
                    ],
                }
            managed_fields = managed_fields or [
                managed_by(
                    "kube-controller-manager",
                    {"metadata": meta, "spec": template["spec"]},
                ),
                managed_by(
                    "kubelet" if host else "kube-scheduler",
                    {"status": status},
                    subresource="status",
                ),
            ]
            labels = meta["labels"]
            if owner["kind"] == "StatefulSet":
                labels = {
                    **labels,
                    "statefulset.kubernetes.io/pod-name": name,
                    "apps.kubernetes.io/pod-index": str(len(names)),
                }
            elif owner["kind"] == "Job":
                labels = {
                    **labels,
                    "batch.kubernetes.io/job-completion-index": str(len(names)),
                }
            yield self.new(
                "v1",
                "Pod",
                name,
                owner["metadata"]["namespace"],
                {**meta, "labels": labels, "managedFields": managed_fields},
                spec=spec,
                status=status,
            )

    def running_status(self, host: Node, image: str, digest: str, mount: Json) -> Json:
        started = self.timestamp()
        ip = "100." + ".".join(str(self.random.randrange(64, 128)) for _ in range(3))
        return {
            "phase": "Running",
            "qosClass": "Burstable",
            "startTime": started,
            "hostIP": host.ip,
            "hostIPs": [{"ip": host.ip}],
            "podIP": ip,
            "podIPs": [{"ip": ip}],
            "conditions": [
                {
                    "type": kind,
                    "status": "True",
                    "lastProbeTime": None,
                    "lastTransitionTime": started,
                }
                for kind in (
                    "PodReadyToStartContainers",
                    "Initialized",
                    "Ready",
                    "ContainersReady",
                    "PodScheduled",
                )
            ],
            "containerStatuses": [
                {
                    "name": "main",
                    "state": {"running": {"startedAt": started}},
                    "lastState": {},
                    "ready": True,
                    "restartCount": 0,
                    "started": True,
                    "image": image,
                    "imageID": f"{image.split(':')[0]}@sha256:{digest}",
                    "containerID": f"containerd://{self.hex(64)}",
                    "volumeMounts": [{**mount, "recursiveReadOnly": "Disabled"}],
                }
            ],
        }

    def cluster_api(self, nodes: list[Node]) -> Iterator[Json]:
        """Loose Cluster API CRDs, a MachineDeployment and MachineSet a group, a Machine a node."""
        for kind in ("Machine", "MachineSet", "MachineDeployment"):
            plural = kind.lower() + "s"
            version = {
                "name": "v1beta1",
                "served": True,
                "storage": True,
                "schema": {
                    "openAPIV3Schema": {
                        "type": "object",
                        "x-kubernetes-preserve-unknown-fields": True,
                    }
                },
            }
            if kind != "Machine":
                version["subresources"] = {
                    "scale": {
                        "specReplicasPath": ".spec.replicas",
                        "statusReplicasPath": ".status.replicas",
                    }
                }
            yield self.new(
                "apiextensions.k8s.io/v1",
                "CustomResourceDefinition",
                f"{plural}.{CAPI}",
                spec={
                    "group": CAPI,
                    "scope": "Namespaced",
                    "versions": [version],
                    "names": {"kind": kind, "plural": plural},
                },
            )
        api = f"{CAPI}/v1beta1"
        for group in sorted({node.group for node in nodes}):
            members, labels = [n for n in nodes if n.group == group], {"pool": group}
            body = {
                "spec": {"replicas": len(members), "selector": {"matchLabels": labels}},
                "status": {"replicas": len(members)},
            }
            deployment = self.new(
                api,
                "MachineDeployment",
                group,
                "default",
                {
                    "annotations": {
                        f"{CAPI}/cluster-api-autoscaler-node-group-min-size": "1",
                        f"{CAPI}/cluster-api-autoscaler-node-group-max-size": "10000",
                    }
                },
                **body,
            )
            machine_set = self.new(
                api,
                "MachineSet",
                group,
                "default",
                {"ownerReferences": [owner_reference(deployment)]},
                **body,
            )
            yield from (deployment, machine_set)
            for node in members:
                yield self.new(
                    api,
                    "Machine",
                    node.name,
                    "default",
                    {
                        "labels": labels,
                        "ownerReferences": [owner_reference(machine_set)],
                    },
                    spec={"providerID": node.provider_id},
                    status={"nodeRef": {"kind": "Node", "name": node.name}},
                )


def generate(node_count: int, unkind: bool) -> Iterator[Json]:
    generator = Generator(1, unkind)
    nodes = generator.plan_nodes(node_count)
    yield from generator.cluster(nodes)
    yield from generator.cluster_api(nodes)
    yield from Generator("pending-1", unkind).pending(PENDING_PODS)


def configuration(node_count: int, unkind: bool) -> Json:
    """Outrigger's settings for that cluster, with the bounds that its MachineDeployments have."""
    groups = sorted(
        {node.group for node in Generator(1, unkind).plan_nodes(node_count)}
    )
    return {
        "provider": "static",
        "nodeGroups": [
            {"name": group, "min": 1, "max": 10000, "nodeSelector": {GROUP: group}}
            for group in groups
        ],
    }
