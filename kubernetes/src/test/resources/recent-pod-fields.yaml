# With every-kind.yaml, each field that the protobuf schema names. Kubernetes 1.21 knows few of these.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: low}
value: -20
preemptionPolicy: Never
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: heavy}
handler: runsc
overhead: {podFixed: {memory: 64Mi}}
---
apiVersion: v1
kind: Pod
metadata: {name: gated, labels: {app: gated, empty: ""}}
spec:
  priorityClassName: low
  runtimeClassName: heavy
  schedulerName: other
  hostNetwork: true
  schedulingGates: [{name: example.com/wait}]
  resourceClaims: [{name: gpu, resourceClaimName: gpu}]
  resources: {requests: {cpu: "3"}, limits: {cpu: "4", memory: 4Gi}}
  initContainers:
    - {name: proxy, image: proxy, restartPolicy: Always, ports: [{containerPort: 15000}]}
  containers: [{name: main, image: main}]
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - topologyKey: zone
          labelSelector: {matchExpressions: [{key: tier, operator: Exists}]}
          namespaceSelector: {}
          matchLabelKeys: [app]
          mismatchLabelKeys: [tenant]
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: zone
      whenUnsatisfiable: DoNotSchedule
      labelSelector: {}
      minDomains: 3
      nodeAffinityPolicy: Ignore
      nodeTaintsPolicy: Honor
      matchLabelKeys: [revision]
  volumes:
    - name: scratch
      ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}
    - {name: a, awsElasticBlockStore: {volumeID: vol-1}}
    - {name: b, gcePersistentDisk: {pdName: disk}}
    - {name: c, azureDisk: {diskName: disk, diskURI: "https://example.com/disk"}}
    - {name: d, cinder: {volumeID: disk}}
    - {name: e, vsphereVolume: {volumePath: disk}}
    - {name: f, iscsi: {targetPortal: "10.0.0.1:3260", iqn: "iqn.2001-04.com.example:disk", lun: 0}}
    - {name: g, rbd: {monitors: ["10.0.0.1:6789"], image: disk}}
---
apiVersion: v1
kind: Pod
metadata: {name: nominated}
spec:
  containers: [{name: main, image: main}]
status:
  nominatedNodeName: n1
  conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]
---
apiVersion: v1
kind: Pod
metadata: {name: resized, annotations: {kubernetes.io/config.mirror: hash}}
spec:
  nodeName: n1
  initContainers: [{name: proxy, image: proxy, restartPolicy: Always, resources: {requests: {cpu: "1"}}}]
  containers: [{name: main, image: main, resources: {requests: {cpu: "64", memory: 1Gi}}}]
status:
  phase: Running
  resize: Infeasible
  initContainerStatuses: [{name: proxy, allocatedResources: {cpu: "2"}}]
  containerStatuses: [{name: main, resources: {requests: {cpu: "4", memory: 2Gi}}}]
