# Lets Outrigger restart the Deployments that are annotated outrigger.dev/surge. Apply it together with rbac.yaml.
# On OKE and GKE, add the subject that you bound to outrigger-act.
#
# Whoever may patch a Deployment may change what it runs. To grant less, replace the ClusterRoleBinding by a RoleBinding
# in each namespace that needs it, or list the Deployments under resourceNames.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: outrigger-surge
rules:
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: outrigger-surge
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: outrigger-surge}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: outrigger}
  - {kind: ServiceAccount, namespace: kube-system, name: outrigger}
