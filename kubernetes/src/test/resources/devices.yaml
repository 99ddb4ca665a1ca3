# The kinds of Dynamic Resource Allocation, which older servers lack.
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu}
spec:
  selectors: [{cel: {expression: "device.driver == 'gpu.example.com'"}}]
  config: [{opaque: {driver: gpu.example.com, parameters: {password: hunter2}}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: rack}
spec:
  driver: gpu.example.com
  pool: {name: rack, generation: 2, resourceSliceCount: 1}
  nodeSelector: {nodeSelectorTerms: [{matchExpressions: [{key: rack, operator: In, values: [r1]}]}]}
  devices:
    - name: gpu-0
      attributes: {model: {string: large}, index: {int: 0}, shared: {bool: false}, firmware: {version: 1.2.3}}
      capacity: {memory: {value: 24Gi}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: pair}
spec:
  spec:
    devices:
      requests:
        - name: gpus
          firstAvailable:
            - {name: two, deviceClassName: gpu, count: 2}
            - {name: all, deviceClassName: gpu, allocationMode: All}
      constraints: [{matchAttribute: gpu.example.com/model}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: shared}
spec:
  devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu}}]}
status:
  allocation:
    devices: {results: [{request: gpu, driver: gpu.example.com, pool: rack, device: gpu-0}]}
---
apiVersion: v1
kind: Pod
metadata: {name: trainer}
spec:
  containers: [{name: main, image: never-pulled}]
  resourceClaims: [{name: own, resourceClaimTemplateName: pair}, {name: shared, resourceClaimName: shared}]
