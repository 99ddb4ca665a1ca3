# Lets Outrigger set pods' deletion costs, so that a ReplicaSet that scales in deletes first the pods on the nodes that
# are least worth keeping. It is optional. Apply it together with rbac.yaml.
# On OKE and GKE, add the subject that you bound to outrigger-act, both to the policy and to the ClusterRoleBinding.
#
# RBAC cannot limit a patch to some fields. Whoever may patch a pod may change a container's image, and so run any code
# with that pod's service account and Secrets, and may change its labels. The policy below refuses all that, but needs
# Kubernetes 1.30. On an older cluster kubectl reports two unknown kinds and still grants the whole permission. To grant
# less, replace the ClusterRoleBinding by a RoleBinding in each namespace that needs it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: outrigger-steer
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [UPDATE]}
  matchConditions:
    - name: is-outrigger
      expression: >-
        'outrigger' in request.userInfo.?groups.orValue([]) ||
        request.userInfo.?username.orValue('') in ['system:serviceaccount:kube-system:outrigger']
  variables:
    - {name: costs, expression: "['controller.kubernetes.io/pod-deletion-cost', 'outrigger.dev/deletion-cost']"}
    - {name: before, expression: "oldObject.metadata.?annotations.orValue({})"}
    - {name: after, expression: "object.metadata.?annotations.orValue({})"}
  validations:
    - expression: >-
        object.spec == oldObject.spec &&
        object.metadata.?labels == oldObject.metadata.?labels &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers &&
        object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
        object.metadata.?generateName == oldObject.metadata.?generateName &&
        variables.before.all(key, key in variables.costs || key in variables.after) &&
        variables.after.all(key, key in variables.costs || variables.before[?key] == variables.after[?key])
      message: Outrigger may change only a pod's deletion cost
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: outrigger-steer
spec:
  policyName: outrigger-steer
  validationActions: [Deny]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: outrigger-steer
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: outrigger-steer
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: outrigger-steer}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: outrigger}
  - {kind: ServiceAccount, namespace: kube-system, name: outrigger}
