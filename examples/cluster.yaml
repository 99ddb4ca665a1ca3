# A small made-up cluster, for trying the commands:
#   outrigger plan --snapshot examples/cluster.yaml --config examples/config.yaml
apiVersion: v1
kind: List
items:
  - &node
    apiVersion: v1
    kind: Node
    metadata: {name: node-1, uid: node-1, creationTimestamp: &created "2025-01-06T08:00:00Z", labels: &pool {pool: general}}
    status:
      capacity: {cpu: "4", memory: 16Gi, pods: "110"}
      allocatable: {cpu: 3920m, memory: 14Gi, pods: "110"}
      conditions: [{type: Ready, status: "True", lastTransitionTime: *created}]
  - {<<: *node, metadata: {name: node-2, uid: node-2, creationTimestamp: *created, labels: *pool}}
  - {<<: *node, metadata: {name: node-3, uid: node-3, creationTimestamp: *created, labels: *pool}}
  - {<<: *node, metadata: {name: node-4, uid: node-4, creationTimestamp: *created, labels: *pool}}
  - {<<: *node, metadata: {name: node-5, uid: node-5, creationTimestamp: *created, labels: *pool}}

  - {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: web-5d8f, namespace: shop}, spec: {replicas: 3}}
  - {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: coredns-7c4b, namespace: kube-system}, spec: {replicas: 2}}
  - {apiVersion: batch/v1, kind: Job, metadata: {name: report, namespace: shop}, spec: {backoffLimit: 6}}
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: gpu-driver, namespace: kube-system}
    spec:
      template:
        spec: {nodeSelector: {pool: gpu}, containers: [{name: driver, resources: {requests: {cpu: 100m}}}]}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: web, namespace: shop, generation: 1}
    spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}
    status: {observedGeneration: 1, expectedPods: 3, currentHealthy: 3, desiredHealthy: 2, disruptionsAllowed: 1}

  # node-1 is busy, and node-2 could do without its one pod.
  - &pod
    apiVersion: v1
    kind: Pod
    metadata: &web
      name: web-5d8f-a
      namespace: shop
      uid: web-a
      creationTimestamp: *created
      labels: {app: web, pod-template-hash: 5d8f}
      ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-5d8f, controller: true}]
    spec: {nodeName: node-1, containers: &large [{name: web, resources: {requests: {cpu: 1100m, memory: 3Gi}}}]}
    status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
  - {<<: *pod, metadata: {<<: *web, name: web-5d8f-b, uid: web-b}}
  - {<<: *pod, metadata: {<<: *web, name: web-5d8f-c, uid: web-c}, spec: {nodeName: node-2, containers: *large}}

  # DNS has no disruption budget, so it holds node-3 and node-4.
  - <<: *pod
    metadata: &dns
      name: coredns-7c4b-a
      namespace: kube-system
      uid: dns-a
      creationTimestamp: *created
      labels: {k8s-app: kube-dns, pod-template-hash: 7c4b}
      ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: coredns-7c4b, controller: true}]
    spec: {nodeName: node-3, containers: &small [{name: main, resources: {requests: {cpu: 250m, memory: 256Mi}}}]}
  - {<<: *pod, metadata: {<<: *dns, name: coredns-7c4b-b, uid: dns-b}, spec: {nodeName: node-4, containers: *small}}

  # Someone started this by hand on node-5, and forgot it.
  - <<: *pod
    metadata: {name: debug, namespace: shop, uid: debug, creationTimestamp: *created}
    spec: {nodeName: node-5, containers: *small}

  # No group has a node large enough for this.
  - <<: *pod
    metadata:
      name: report-x
      namespace: shop
      uid: report-x
      creationTimestamp: *created
      ownerReferences: [{apiVersion: batch/v1, kind: Job, name: report, controller: true}]
    spec: {containers: [{name: report, resources: {requests: {cpu: "8", memory: 48Gi}}}]}
    status: {phase: Pending, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]}
