locals {
  in_stack   = "in compartment id ${var.compartment_ocid}"
  in_cluster = "in compartment id ${var.cluster_compartment_ocid}"
  in_pools   = "in compartment id ${coalesce(var.node_pool_compartment_ocid, var.cluster_compartment_ocid)}"
  in_network = "in compartment id ${var.network_compartment_ocid}"

  observe_permissions = [
    "use clusters ${local.in_cluster} where target.cluster.id = '${var.cluster_ocid}'",
    "inspect clusters ${local.in_cluster}",
    "read cluster-node-pools ${local.in_pools}",
    "read cluster-work-requests ${local.in_pools}",
    "inspect instances ${local.in_pools}",
    "read nosql-tables ${local.in_stack} where target.nosql-table.id = '${oci_nosql_table.state.id}'",
    "use nosql-rows ${local.in_stack} where target.nosql-table.id = '${oci_nosql_table.state.id}'",
    "read objects ${local.in_stack} where target.bucket.name = '${oci_objectstorage_bucket.configuration.name}'",
    "use metrics ${local.in_stack} where target.metrics.namespace = '${local.metric_namespace}'",
  ]

  # OKE launches and terminates instances with its caller's permissions, so resizing a pool needs all of these.
  act_permissions = [
    "manage cluster-node-pools ${local.in_pools} where any {request.operation = 'UpdateNodePool', request.operation = 'DeleteNode'}",
    "manage instance-family ${local.in_pools}",
    "inspect compartments ${local.in_pools}",
    "use subnets ${local.in_pools}",
    "use vnics ${local.in_pools}",
    "inspect compartments ${local.in_network}",
    "use vnics ${local.in_network}",
    "use subnets ${local.in_network}",
    "use network-security-groups ${local.in_network}",
    "read virtual-network-family ${local.in_network}",
  ]

  secret_permissions = var.otlp_headers_secret_ocid == "" ? [] : [
    "read secret-bundles in tenancy where target.secret.id = '${var.otlp_headers_secret_ocid}'",
  ]

  permissions = distinct(concat(local.observe_permissions, local.secret_permissions, var.mode == "act" ? local.act_permissions : []))
}

resource "oci_identity_dynamic_group" "function" {
  provider       = oci.home
  compartment_id = var.tenancy_ocid
  name           = var.name
  description    = "The Outrigger function that scales ${var.cluster_ocid}"
  matching_rule  = "ALL {resource.type = 'fnfunc', resource.id = '${oci_functions_function.this.id}'}"
}

# The policy is in the root compartment, because a policy applies only to its own compartment and those below it.
resource "oci_identity_policy" "this" {
  provider       = oci.home
  compartment_id = var.tenancy_ocid
  name           = var.name
  description    = "What Outrigger needs to ${var.mode}"

  statements = concat(
    [for permission in local.permissions : "Allow dynamic-group id ${oci_identity_dynamic_group.function.id} to ${permission}"],
    ["Allow any-user to manage functions-family ${local.in_stack} where all {request.principal.type = 'resourceschedule', request.principal.id = '${oci_resource_scheduler_schedule.reviver.id}'}"],
  )
}
