# Cluster API's v1beta2: the fields that Outrigger reads or writes, and those that they require.
definitions:
  workerName: {$ref: subdomain, maxLength: 63}
  workers:
    type: object
    minProperties: 1
    properties: {machineDeployments: {$ref: workerList, minItems: 1}, machinePools: {$ref: workerList, minItems: 1}}
  template:
    type: object
    required: [spec]
    properties: {metadata: {$ref: labelled, minProperties: 1}, spec: {$ref: machineSpec}}
  machineSpec:
    type: object
    required: [clusterName, bootstrap, infrastructureRef]
    properties:
      clusterName: {$ref: text63}
      bootstrap: {$ref: bootstrap}
      providerID: {$ref: providerId}
      failureDomain: {$ref: text256}
      taints: {$ref: taints}
      infrastructureRef:
        type: object
        required: [apiGroup, kind, name]
        properties:
          apiGroup: {$ref: subdomain}
          kind: {$ref: text63, pattern: '^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$'}
          name: {$ref: subdomain}
  nameReference: {type: object, required: [name], properties: {name: {$ref: subdomain}}}
  deletion: {type: object, minProperties: 1, properties: {order: {$ref: deleteOrder}}}
  groupStatus:
    type: object
    minProperties: 1
    properties: {replicas: {$ref: count}, conditions: {$ref: conditions}}
  clusterStatus: {type: object, minProperties: 1, properties: {conditions: {$ref: conditions}}}
  machineStatus:
    type: object
    minProperties: 1
    properties:
      phase: {type: string, enum: [Pending, Provisioning, Provisioned, Running, Updating, Deleting, Deleted, Failed, Unknown]}
      nodeRef: {$ref: nameReference}
      addresses: {$ref: addresses, maxItems: 256, x-kubernetes-list-type: atomic}
      failureDomain: {$ref: text256}
      conditions: {$ref: conditions}
      deprecated:
        type: object
        properties:
          v1beta1: {type: object, properties: {failureReason: {$ref: string}, failureMessage: {$ref: failureMessage}}}

kinds:
  infrastructure.cluster.x-k8s.io:
    TestMachineTemplate: {$ref: infrastructureTemplate}
  cluster.x-k8s.io:
    Machine:
      type: object
      required: [spec]
      properties: {spec: {$ref: machineSpec}, status: {$ref: machineStatus}}
    MachineSet:
      type: object
      required: [spec]
      properties:
        spec:
          type: object
          required: [clusterName, selector, template]
          properties:
            clusterName: {$ref: text63}
            replicas: {$ref: count}
            template: {$ref: template}
            selector: {$ref: selector}
            deletion: {$ref: deletion}
        status: {$ref: groupStatus}
    MachineDeployment:
      type: object
      required: [spec]
      properties:
        spec:
          type: object
          required: [clusterName, selector, template]
          properties:
            clusterName: {$ref: text63}
            replicas: {$ref: count}
            template: {$ref: template}
            selector: {$ref: selector}
            paused: {type: boolean}
        status: {$ref: groupStatus}
    MachinePool:
      type: object
      required: [spec]
      properties:
        spec:
          type: object
          required: [clusterName, template]
          properties:
            clusterName: {$ref: text63}
            replicas: {$ref: count}
            template: {$ref: template}
            providerIDList: {$ref: providerIds, x-kubernetes-list-type: atomic}
        status: {$ref: groupStatus}
    Cluster:
      type: object
      required: [spec]
      properties:
        spec:
          type: object
          minProperties: 1
          properties:
            paused: {type: boolean}
            topology:
              type: object
              required: [classRef, version]
              properties:
                classRef: {$ref: nameReference}
                version: {$ref: text256}
                workers: {$ref: workers}
        status: {$ref: clusterStatus}
