# What Outrigger may do in a cluster. `outrigger doctor` names any missing permission.
#
# The group outrigger-observer may only read; the group outrigger may also act.
# To grant reading alone: kubectl apply -f rbac.yaml -l outrigger.dev/access=read
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: outrigger-read
  labels: {outrigger.dev/access: read}
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [pods, namespaces, replicationcontrollers, limitranges, persistentvolumeclaims, persistentvolumes, podtemplates]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [daemonsets, replicasets, statefulsets, deployments]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csinodes, csidrivers, csistoragecapacities, volumeattachments]
    verbs: [list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses, resourceslices, resourceclaims, resourceclaimtemplates]
    verbs: [list, watch]
  - apiGroups: [scheduling.k8s.io]
    resources: [podgroups]
    verbs: [list, watch]
  - apiGroups: [autoscaling.x-k8s.io]
    resources: [provisioningrequests]
    verbs: [list, watch]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [cluster-autoscaler-priority-expander]
    verbs: [list]
  # These three, with Deployments and nodes, show whether another autoscaler is running.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [cluster-autoscaler]
    verbs: [list]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [karpenter-leader-election]
    verbs: [list]
  - apiGroups: [autoscaling.openshift.io]
    resources: [clusterautoscalers]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: outrigger-read
  labels: {outrigger.dev/access: read}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: outrigger-read}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: outrigger}
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: outrigger-observer}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: outrigger-act
  labels: {outrigger.dev/access: act}
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [patch, delete]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  - apiGroups: [autoscaling.x-k8s.io]
    resources: [provisioningrequests/status]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: outrigger-act
  labels: {outrigger.dev/access: act}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: outrigger-act}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: outrigger}
---
# If you set `namespace` or `statusConfigMapName`, change this Role and its binding to match.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: outrigger-status
  namespace: kube-system
  labels: {outrigger.dev/access: act}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [cluster-autoscaler-status]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: outrigger-status
  namespace: kube-system
  labels: {outrigger.dev/access: act}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: outrigger-status}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: outrigger}
