# Schemas that the machine APIs share. Crds replaces each {$ref: NAME} with the definition of that name, and
# keeps any keywords beside it.
definitions:
  string: {type: string}
  nonEmpty: {type: string, minLength: 1}
  text63: {$ref: nonEmpty, maxLength: 63}
  text256: {$ref: nonEmpty, maxLength: 256}
  subdomain: {$ref: nonEmpty, maxLength: 253, pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'}
  count: {type: integer, format: int32}
  time: {type: string, format: date-time}
  stringMap: {type: object, additionalProperties: {type: string}}
  labelled: {type: object, properties: {labels: {$ref: stringMap}}}
  selector: {type: object, x-kubernetes-map-type: atomic, properties: {matchLabels: {$ref: stringMap}}}
  deleteOrder: {type: string, enum: [Random, Newest, Oldest]}
  objectReference:
    type: object
    x-kubernetes-map-type: atomic
    properties: {apiVersion: {$ref: string}, kind: {$ref: string}, name: {$ref: string}}
  oldConditions:
    type: array
    items:
      type: object
      required: [type, status, lastTransitionTime]
      properties: {type: {$ref: oldConditionType}, status: {$ref: string}, lastTransitionTime: {$ref: time}}

  # The rest is Cluster API's, and the same in both versions.
  providerId: {$ref: nonEmpty, maxLength: 512}
  failureMessage: {$ref: nonEmpty, maxLength: 10240}
  conditions:
    type: array
    maxItems: 32
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [type]
    items:
      type: object
      required: [type, status, lastTransitionTime, reason, message]
      properties:
        type:
          type: string
          maxLength: 316
          pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$'
        status: {type: string, enum: ["True", "False", Unknown]}
        lastTransitionTime: {$ref: time}
        reason: {$ref: nonEmpty, maxLength: 1024, pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$'}
        message: {type: string, maxLength: 32768}
  bootstrap: {type: object, properties: {dataSecretName: {type: string, minLength: 0, maxLength: 253}}}
  providerIds: {type: array, maxItems: 10000, items: {$ref: providerId}}
  taints:
    type: array
    minItems: 1
    maxItems: 64
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [key, effect]
    items:
      type: object
      required: [key, effect, propagation]
      properties:
        key:
          $ref: nonEmpty
          maxLength: 317
          pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]$'
        value: {$ref: text63, pattern: '^(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?$'}
        effect: {type: string, enum: [NoSchedule, PreferNoSchedule, NoExecute]}
        propagation: {type: string, enum: [Always, OnInitialization]}
  addresses:
    type: array
    items:
      type: object
      required: [type, address]
      properties:
        type: {type: string, enum: [Hostname, ExternalIP, InternalIP, ExternalDNS, InternalDNS]}
        address: {$ref: text256}
  workerList:
    type: array
    maxItems: 2000
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [name]
    items:
      type: object
      required: [class, name]
      properties: {class: {$ref: text256}, name: {$ref: workerName}, replicas: {$ref: count}}
  # What Cluster API's contract lets any infrastructure provider say about a template's nodes.
  infrastructureTemplate:
    type: object
    properties:
      status:
        type: object
        properties:
          capacity: {type: object, additionalProperties: {x-kubernetes-int-or-string: true}}
          nodeInfo:
            type: object
            properties:
              architecture: {type: string, enum: [amd64, arm64, s390x, ppc64le]}
              operatingSystem: {$ref: string}
