# Cluster API's v1beta1: the fields that Outrigger reads or writes, and those that they require.
definitions:
  oldConditionType: {$ref: text256}
  workerName: {$ref: text63}
  workers: {type: object, properties: {machineDeployments: {$ref: workerList}, machinePools: {$ref: workerList}}}
  template:
    type: object
    properties: {metadata: {$ref: labelled}, spec: {$ref: machineSpec}}
  machineSpec:
    type: object
    required: [clusterName, bootstrap, infrastructureRef]
    properties:
      clusterName: {$ref: text63}
      bootstrap: {$ref: bootstrap}
      providerID: {$ref: providerId}
      failureDomain: {$ref: text256}
      taints: {$ref: taints}
      infrastructureRef: {$ref: objectReference}
  newerStatus: {type: object, properties: {conditions: {$ref: conditions}}}
  groupStatus:
    type: object
    properties: {replicas: {$ref: count}, conditions: {$ref: oldConditions}, v1beta2: {$ref: newerStatus}}
  deploymentStatus:
    type: object
    properties:
      replicas: {$ref: count}
      updatedReplicas: {$ref: count}
      conditions: {$ref: oldConditions}
      v1beta2: {$ref: newerStatus}
  clusterStatus: {type: object, properties: {conditions: {$ref: oldConditions}, v1beta2: {$ref: newerStatus}}}
  machineStatus:
    type: object
    properties:
      phase: {type: string, enum: [Pending, Provisioning, Provisioned, Running, Deleting, Deleted, Failed, Unknown]}
      nodeRef: {$ref: objectReference}
      addresses: {$ref: addresses}
      failureReason: {$ref: string}
      failureMessage: {$ref: failureMessage}
      conditions: {$ref: oldConditions}
      v1beta2: {$ref: newerStatus}

kinds:
  infrastructure.cluster.x-k8s.io:
    TestMachineTemplate: {$ref: infrastructureTemplate}
  cluster.x-k8s.io:
    Machine:
      type: object
      properties: {spec: {$ref: machineSpec}, status: {$ref: machineStatus}}
    MachineSet:
      type: object
      properties:
        spec:
          type: object
          required: [clusterName, selector]
          properties:
            clusterName: {$ref: text63}
            replicas: {$ref: count}
            template: {$ref: template}
            selector: {$ref: selector}
            deletePolicy: {$ref: deleteOrder}
        status: {$ref: groupStatus}
    MachineDeployment:
      type: object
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
        status: {$ref: deploymentStatus}
    MachinePool:
      type: object
      properties:
        spec:
          type: object
          required: [clusterName, template]
          properties:
            clusterName: {$ref: text63}
            replicas: {$ref: count}
            template: {$ref: template}
            providerIDList: {$ref: providerIds}
        status: {$ref: groupStatus}
    Cluster:
      type: object
      properties:
        spec:
          type: object
          properties:
            paused: {type: boolean}
            topology:
              type: object
              required: [class, version]
              properties:
                class: {$ref: nonEmpty, maxLength: 253}
                version: {$ref: text256}
                workers: {$ref: workers}
        status: {$ref: clusterStatus}
