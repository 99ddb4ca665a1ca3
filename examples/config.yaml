# The groups of cluster.yaml. Provider static needs no cloud, and only plans.
provider: static
nodeGroups:
  - name: general
    min: 1
    max: 10
    nodeSelector: {pool: general}
    hourlyPrice: 0.192
  - name: batch
    min: 0
    max: 4
    nodeSelector: {pool: batch}
    hourlyPrice: 0.68
    template:
      allocatable: {cpu: "16", memory: 30Gi, pods: "110"}
