# Groups for simulate. Each needs a template, since the simulated cluster starts with no node to copy.
provider: static
nodeGroups:
  - name: small
    min: 0
    max: 20
    nodeSelector: {pool: small}
    hourlyPrice: 0.192
    template:
      allocatable: {cpu: 3920m, memory: 14Gi, pods: "58"}
  - name: large
    min: 0
    max: 20
    nodeSelector: {pool: large}
    hourlyPrice: 0.68
    template:
      allocatable: {cpu: 15890m, memory: 28Gi, pods: "234"}
