"""The sizes of a generated cluster, and the parts that its objects share."""

import collections
import json
from typing import Any

Json = dict[str, Any]
Pool = collections.namedtuple(
    "Pool", "name instance_type cpu_milli memory_mib max_pods"
)
GENERAL = Pool("general", "m6i.2xlarge", 7910, 30500, 58)
COMPUTE = Pool("compute", "c6i.4xlarge", 15890, 28500, 234)
MEMORY = Pool("memory", "r6i.2xlarge", 7910, 62000, 58)
POOL_CYCLE = (GENERAL,) * 12 + (COMPUTE,) * 5 + (MEMORY,) * 3
IDLE_PER_CYCLE = 4  # the first 4 of every 20 nodes are under-used
MIB_PER_MILLI_CPU = {GENERAL: 3, COMPUTE: 1.5, MEMORY: 6}
ZONES = ("us-east-1a", "us-east-1b", "us-east-1c")
DAEMON_SETS = (
    ("aws-node", 50),
    ("kube-proxy", 100),
    ("ebs-csi-node", 30),
    ("fluent-bit", 100),
)
WORKLOAD_PODS_PER_NODE = 26
CPU_SIZES = (50, 100, 250, 500, 1000)
REPLICA_COUNTS = (2, 2, 3, 3, 3, 4, 5, 6, 8, 10, 12, 20, 30, 50, 120)
NAMESPACES = tuple(f"team-{i:02d}" for i in range(40))
# (CPU in millicores, pool it selects, scheduling constraint)
PENDING_SHAPES = (
    (3000, COMPUTE, None),
    (4000, COMPUTE, None),
    (6000, COMPUTE, None),
    (2000, MEMORY, None),
    (3000, MEMORY, None),
    (7000, None, None),
    (3000, COMPUTE, "anti-affinity"),
    (2000, MEMORY, "spread"),
)
REGISTRY = "111122223333.dkr.ecr.us-east-1.amazonaws.com"
HOSTNAME, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
GROUP = "eks.amazonaws.com/nodegroup"
UNKIND_GROUPS = 100
CAPI = "cluster.x-k8s.io"
EPOCH = "2025-01-01T00:00:00Z"
MERGE_KEYS = {
    "containers": "name",
    "env": "name",
    "volumes": "name",
    "volumeMounts": "mountPath",
    "ports": "containerPort",
    "conditions": "type",
    "ownerReferences": "uid",
}

Node = collections.namedtuple("Node", "name ip pool zone provider_id idle group")


def to_json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def field_set(value: Any, name: str | None = None) -> Json:
    """The FieldsV1 tree of a manager that wrote `value`."""
    if isinstance(value, dict):
        return {f"f:{key}": field_set(item, key) for key, item in value.items()}
    if isinstance(value, list) and name in MERGE_KEYS:
        key = MERGE_KEYS[name]
        return {
            f"k:{to_json({key: item[key]})}": {".": {}, **field_set(item)}
            for item in value
        }
    return {}


def managed_by(manager: str, written: Json, **extra: str) -> Json:
    return {
        "manager": manager,
        "operation": "Update",
        "apiVersion": "v1",
        "time": EPOCH,
        "fieldsType": "FieldsV1",
        "fieldsV1": field_set(written),
        **extra,
    }


def owner_reference(owner: Json) -> Json:
    return {
        "apiVersion": owner["apiVersion"],
        "kind": owner["kind"],
        "name": owner["metadata"]["name"],
        "uid": owner["metadata"]["uid"],
        "controller": True,
        "blockOwnerDeletion": True,
    }


def pod_template(
    app: str,
    cpu_milli: int,
    memory_mib: int,
    env_count: int = 4,
    pool: Pool | None = None,
    constraint: str | None = None,
) -> Json:
    def probe(path: str) -> Json:
        return {
            "httpGet": {"path": path, "port": 8080, "scheme": "HTTP"},
            "timeoutSeconds": 1,
            "periodSeconds": 10,
            "successThreshold": 1,
            "failureThreshold": 3,
        }

    selector = {"matchLabels": {"app": app}}
    spec = {
        "containers": [
            {
                "name": "main",
                "image": f"{REGISTRY}/{app}:1.42.0",
                "ports": [{"name": "http", "containerPort": 8080, "protocol": "TCP"}],
                "env": [
                    {
                        "name": f"UPSTREAM_{i}_URL",
                        "value": f"http://{app}-dep{i}.svc.cluster.local",
                    }
                    for i in range(env_count)
                ],
                "resources": {
                    "requests": {"cpu": f"{cpu_milli}m", "memory": f"{memory_mib}Mi"},
                    "limits": {"memory": f"{memory_mib}Mi"},
                },
                "livenessProbe": probe("/healthz"),
                "readinessProbe": probe("/ready"),
                "terminationMessagePath": "/dev/termination-log",
                "terminationMessagePolicy": "File",
                "imagePullPolicy": "IfNotPresent",
            }
        ],
        "restartPolicy": "Always",
        "terminationGracePeriodSeconds": 30,
        "dnsPolicy": "ClusterFirst",
        "serviceAccountName": "default",
        "securityContext": {"runAsNonRoot": True},
        "schedulerName": "default-scheduler",
    }
    if pool:
        spec["nodeSelector"] = {"pool": pool.name}
    if constraint == "anti-affinity":
        spec["affinity"] = {
            "podAntiAffinity": {
                "requiredDuringSchedulingIgnoredDuringExecution": [
                    {"labelSelector": selector, "topologyKey": HOSTNAME}
                ]
            }
        }
    elif constraint == "spread":
        spec["topologySpreadConstraints"] = [
            {
                "maxSkew": 2,
                "topologyKey": ZONE,
                "whenUnsatisfiable": "DoNotSchedule",
                "labelSelector": selector,
            }
        ]
    return {
        "metadata": {
            "labels": {"app": app, "app.kubernetes.io/version": "1.42.0"},
            "annotations": {"prometheus.io/scrape": "true"},
        },
        "spec": spec,
    }


def token_volume(name: str) -> Json:
    return {
        "name": name,
        "projected": {
            "defaultMode": 420,
            "sources": [
                {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
                {
                    "configMap": {
                        "name": "kube-root-ca.crt",
                        "items": [{"key": "ca.crt", "path": "ca.crt"}],
                    }
                },
                {
                    "downwardAPI": {
                        "items": [
                            {
                                "path": "namespace",
                                "fieldRef": {
                                    "apiVersion": "v1",
                                    "fieldPath": "metadata.namespace",
                                },
                            }
                        ]
                    }
                },
            ],
        },
    }
