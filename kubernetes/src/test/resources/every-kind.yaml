# One object of each kind that is read. "hunter2" stands for a secret.
apiVersion: v1
kind: Namespace
metadata: {name: shop, labels: {team: shop}, annotations: {outrigger.dev/paused: "false"}}
---
apiVersion: v1
kind: Node
metadata:
  name: n1
  labels: {pool: general, version: "1.10"}
  annotations: {cluster-autoscaler.kubernetes.io/scale-down-disabled: "true", private: hunter2}
spec:
  providerID: aws:///us-east-1a/i-1
  unschedulable: true
  taints: [{key: dedicated, value: batch, effect: NoExecute, timeAdded: "2026-01-01T00:00:00Z"}]
status:
  capacity: {cpu: "4", memory: 16Gi, pods: "110"}
  allocatable: {cpu: 3920m, memory: 15Gi, pods: "110"}
  conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-01-02T00:00:00Z"}]
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web, namespace: shop}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: hunter2/web, env: [{name: PASSWORD, value: hunter2}]}]
---
apiVersion: v1
kind: Pod
metadata:
  name: web-1
  namespace: shop
  labels: {app: web}
  annotations:
    cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
    kubectl.kubernetes.io/last-applied-configuration: '{"password": "hunter2"}'
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: "1", controller: true}]
spec:
  nodeName: n1
  nodeSelector: {pool: general}
  terminationGracePeriodSeconds: 90
  tolerations: [{key: dedicated, operator: Equal, value: batch, effect: NoExecute}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions: [{key: cores, operator: Gt, values: ["2"]}]
            matchFields: [{key: metadata.name, operator: NotIn, values: [n2]}]
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - {topologyKey: zone, labelSelector: {}, namespaces: [default]}
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}
  topologySpreadConstraints:
    - {maxSkew: 2, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}
    - {maxSkew: 1, topologyKey: rack, whenUnsatisfiable: ScheduleAnyway}
  initContainers: [{name: first, image: hunter2/first, resources: {requests: {cpu: "1"}}}]
  containers:
    - name: main
      image: hunter2/web
      command: [serve, --password=hunter2]
      env: [{name: PASSWORD, value: hunter2}]
      ports: [{containerPort: 80, hostPort: 8080, hostIP: 10.0.0.1, protocol: UDP}]
      resources: {requests: {cpu: 250m, memory: 1Gi}, limits: {memory: 2Gi}}
  volumes:
    - {name: data, persistentVolumeClaim: {claimName: data}}
    - {name: scratch, emptyDir: {}}
    - {name: fast, emptyDir: {medium: Memory}}
    - {name: logs, hostPath: {path: /hunter2}}
    - {name: keys, secret: {secretName: hunter2}}
status:
  phase: Running
  message: hunter2
  conditions: [{type: Ready, status: "True", message: hunter2}]
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandbox}
handler: runsc
overhead: {podFixed: {cpu: 100m}}
scheduling: {nodeSelector: {sandbox: "true"}, tolerations: [{key: sandbox, operator: Exists}]}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent, namespace: shop}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      hostNetwork: true
      runtimeClassName: sandbox
      containers: [{name: main, image: hunter2/agent, ports: [{containerPort: 9100}], resources: {limits: {cpu: 50m}}}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web, namespace: shop}
spec: {maxUnavailable: 25%, selector: {matchLabels: {app: web}}}
status: {observedGeneration: 1, disruptionsAllowed: 1, currentHealthy: 3, desiredHealthy: 2, expectedPods: 3}
---
apiVersion: v1
kind: LimitRange
metadata: {name: defaults, namespace: shop}
spec:
  limits:
    - {type: Pod, max: {cpu: "8"}}
    - {type: Container, defaultRequest: {cpu: 100m}, default: {cpu: "1", memory: 256Mi}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: shop, annotations: {volume.kubernetes.io/selected-node: n1}}
spec: {storageClassName: disk, volumeName: pv-1, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: pv-1}
spec:
  storageClassName: disk
  capacity: {storage: 2Gi}
  accessModes: [ReadWriteOnce]
  claimRef: {namespace: shop, name: data}
  csi: {driver: ebs.csi.aws.com, volumeHandle: vol-1, volumeAttributes: {key: hunter2}}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a]}]}]}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: disk}
provisioner: kubernetes.io/aws-ebs
parameters: {key: hunter2}
volumeBindingMode: WaitForFirstConsumer
allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [a, b]}]}]
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: n1}
spec:
  drivers:
    - {name: ebs.csi.aws.com, nodeID: i-1, allocatable: {count: 25}}
    - {name: efs.csi.aws.com, nodeID: i-1}
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: ebs.csi.aws.com}
spec: {storageCapacity: true}
---
apiVersion: storage.k8s.io/CAPACITY_VERSION
kind: CSIStorageCapacity
metadata: {name: zone-a, namespace: shop}
storageClassName: disk
nodeTopology: {matchLabels: {zone: a}}
capacity: 1Ti
maximumVolumeSize: 100Gi
---
apiVersion: v1
kind: ConfigMap
metadata: {name: cluster-autoscaler-priority-expander, namespace: kube-system}
data:
  other: hunter2
  priorities: |
    10: [.*]
    50:
      - .*spot.*
---
apiVersion: v1
kind: ConfigMap
metadata: {name: private, namespace: shop}
data: {priorities: hunter2}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: scaler, namespace: shop}
spec:
  selector: {matchLabels: {app: scaler}}
  template:
    metadata: {labels: {app: scaler}}
    spec:
      containers: [{name: main, image: "autoscaling/cluster-autoscaler:v1.16.5", args: [--token=hunter2]}]
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: cluster-autoscaler, namespace: kube-system}
spec: {holderIdentity: scaler-1, leaseDurationSeconds: 15, renewTime: "2026-01-01T00:00:00.000000Z"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: single, annotations: {outrigger.dev/surge: "true"}}
spec:
  paused: true
  progressDeadlineSeconds: 90
  strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 100%}}
  selector: {matchLabels: {app: single}}
  template:
    metadata: {labels: {app: single}, annotations: {outrigger.dev/surged-from: pod=single-1 since=1}}
    spec: {containers: [{name: main, image: never-pulled}]}
status: {observedGeneration: 1, replicas: 3, updatedReplicas: 2, readyReplicas: 1, availableReplicas: 1}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: left-over}
spec: {attacher: disk.example.com, nodeName: n1, source: {persistentVolumeName: left-over}}
