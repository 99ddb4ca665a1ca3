# An identity for a function whose cloud role the cluster does not accept. It gets the roles of rbac.yaml, where those are
# applied. rbac-cluster-api.yaml and rbac-openshift.yaml name it themselves.
apiVersion: v1
kind: ServiceAccount
metadata: {name: outrigger, namespace: kube-system}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: outrigger-account-read}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: outrigger-read}
subjects:
  - {kind: ServiceAccount, namespace: kube-system, name: outrigger}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: outrigger-account-act}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: outrigger-act}
subjects:
  - {kind: ServiceAccount, namespace: kube-system, name: outrigger}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: outrigger-account-status, namespace: kube-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: outrigger-status}
subjects:
  - {kind: ServiceAccount, namespace: kube-system, name: outrigger}
