schemaVersion: 1.1.0
title: Outrigger
description: Scales the node pools of one OKE cluster from a function outside it.
version: "20260101"
locale: en

variableGroups:
  - title: Set by Resource Manager
    visible: false
    variables: [tenancy_ocid, region]
  - title: Cluster
    variables: [cluster_compartment_ocid, cluster_ocid, node_pool_compartment_ocid]
  - title: Scaling
    variables: [configuration, mode, cadence]
  - title: Function
    variables: [compartment_ocid, name, image, architecture, memory_mb, table_capacity]
  - title: Network
    variables: [network_compartment_ocid, vcn_ocid, subnet_ocid, cluster_endpoint, cluster_security_group_ocid]
  - title: Alarms
    variables: [alarm_email, max_failing_minutes, otlp_headers_secret_ocid]

variables:
  tenancy_ocid:
    type: string
    title: Tenancy
    required: true
  region:
    type: oci:identity:region:name
    title: Region
    required: true

  cluster_compartment_ocid:
    type: oci:identity:compartment:id
    title: Cluster's compartment
    required: true
  cluster_ocid:
    type: oci:container:cluster:id
    title: Cluster
    required: true
    dependsOn:
      compartmentId: ${cluster_compartment_ocid}
  node_pool_compartment_ocid:
    type: oci:identity:compartment:id
    title: Node pools' compartment
    description: Only if it is not the cluster's.
    required: false

  configuration:
    type: text
    multiline: true
    title: Configuration
    description: >-
      The Cluster Autoscaler add-on's keys, one "key: value" to a line, or the output of "oci ce cluster get-addon".
      It needs nodes or nodeGroupAutoDiscovery. Resource Manager allows about 8 KB.
    required: true
  mode:
    type: enum
    title: Mode
    description: With observe, the function logs what it would do, and has no permission to change a pool.
    enum: [observe, act]
    default: observe
    required: true
  cadence:
    type: enum
    title: Cadence
    description: >-
      The function runs once a minute. It can keep running to follow scanInterval: never (minute), during a scale-up
      or a drain (adaptive), or always (continuous). That time is billed.
    enum: [minute, adaptive, continuous]
    default: adaptive
    required: true

  compartment_ocid:
    type: oci:identity:compartment:id
    title: Compartment
    description: For the function, its table, bucket, logs and alarms.
    required: true
  name:
    type: string
    title: Name
    description: The prefix of the names of the stack's resources. Each stack in a tenancy needs its own.
    pattern: ^[a-z][a-z0-9-]{0,39}$
    default: outrigger
    required: true
  image:
    type: string
    title: Image
    description: In this region's OCI Registry, with its tag. Push it before you apply the stack.
    required: true
  architecture:
    type: enum
    title: Architecture
    description: The processor that the image was built for.
    enum: [GENERIC_X86, GENERIC_ARM]
    default: GENERIC_X86
    required: true
  memory_mb:
    type: enum
    title: Memory in MB
    enum: ["512", "1024", "2048", "3072"]
    default: "1024"
    required: true
  table_capacity:
    type: enum
    title: State table's capacity
    description: A tenancy may have only three on-demand tables in a region. Choose this when you create the stack.
    enum: [on-demand, provisioned]
    default: on-demand
    required: true

  network_compartment_ocid:
    type: oci:identity:compartment:id
    title: Network's compartment
    description: It holds the VCN and the nodes' subnets.
    required: true
  vcn_ocid:
    type: oci:core:vcn:id
    title: VCN
    required: true
    dependsOn:
      compartmentId: ${network_compartment_ocid}
  subnet_ocid:
    type: oci:core:subnet:id
    title: Function's subnet
    description: It must reach the API server, and OCI's services through a service or NAT gateway.
    required: true
    dependsOn:
      compartmentId: ${network_compartment_ocid}
      vcnId: ${vcn_ocid}
  cluster_endpoint:
    type: enum
    title: API endpoint
    enum: [private, public]
    default: private
    required: true
  cluster_security_group_ocid:
    type: oci:core:nsg:id
    title: API endpoint's network security group
    description: If it has one, the stack adds a rule that lets the function in.
    required: false
    dependsOn:
      compartmentId: ${network_compartment_ocid}
      vcnId: ${vcn_ocid}

  alarm_email:
    type: string
    title: Email for alarms
    required: false
  otlp_headers_secret_ocid:
    type: string
    title: Secret with the OTLP headers
    required: false
  max_failing_minutes:
    type: integer
    title: Minutes without a successful scan
    description: An alarm fires after this long.
    minimum: 3
    maximum: 60
    default: 15
    required: true

outputs:
  rbac_binding:
    type: copyableString
    title: RBAC binding to apply
  function_ocid:
    type: ocid
    title: Function
  state_table_ocid:
    type: ocid
    title: State table
  alarm_topic_ocid:
    type: ocid
    title: Alarm topic
