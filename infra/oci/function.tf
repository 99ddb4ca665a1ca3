locals {
  # The add-on lists its settings as {key, value} objects: on their own, in its definition, or in the CLI's output.
  add_on_pairs = try(
    jsondecode(var.configuration).data.configurations,
    jsondecode(var.configuration).configurations,
    jsondecode(var.configuration),
    null,
  )
  configuration = try(jsonencode({ for pair in local.add_on_pairs : pair.key => pair.value }), var.configuration)
}

resource "oci_functions_application" "this" {
  compartment_id             = var.compartment_ocid
  display_name               = var.name
  shape                      = var.architecture
  subnet_ids                 = [var.subnet_ocid]
  network_security_group_ids = [oci_core_network_security_group.function.id]
}

resource "oci_functions_function" "this" {
  application_id     = oci_functions_application.this.id
  display_name       = var.name
  image              = var.image
  memory_in_mbs      = var.memory_mb
  timeout_in_seconds = 120

  config = {
    OUTRIGGER_BUCKET           = oci_objectstorage_object.configuration.bucket
    OUTRIGGER_CADENCE          = var.cadence
    OUTRIGGER_CLUSTER          = var.cluster_ocid
    OUTRIGGER_CLUSTER_ENDPOINT = var.cluster_endpoint
    OUTRIGGER_COMPARTMENT      = var.compartment_ocid
    OUTRIGGER_MODE             = var.mode
    OUTRIGGER_NAMESPACE        = oci_objectstorage_object.configuration.namespace
    OUTRIGGER_TABLE            = oci_nosql_table.state.id

    OUTRIGGER_OTLP_HEADERS_SECRET = var.otlp_headers_secret_ocid
  }
}

resource "oci_nosql_table" "state" {
  compartment_id = var.compartment_ocid
  name           = replace("${var.name}_state", "-", "_")
  ddl_statement  = "CREATE TABLE ${replace("${var.name}_state", "-", "_")} (id STRING, document STRING, PRIMARY KEY(SHARD(id)))"

  table_limits {
    capacity_mode      = var.table_capacity == "provisioned" ? "PROVISIONED" : "ON_DEMAND"
    max_read_units     = var.table_capacity == "provisioned" ? 100 : 0
    max_write_units    = var.table_capacity == "provisioned" ? 50 : 0
    max_storage_in_gbs = 1
  }

  # An on-demand table reports its own limits, and provisioned limits may have been raised in the console.
  lifecycle {
    ignore_changes = [table_limits[0].max_read_units, table_limits[0].max_write_units]
  }
}

data "oci_objectstorage_namespace" "this" {
  compartment_id = var.compartment_ocid
}

# A function's own configuration holds 4 KB in all, which about 35 pools would fill.
resource "oci_objectstorage_bucket" "configuration" {
  compartment_id = var.compartment_ocid
  namespace      = data.oci_objectstorage_namespace.this.namespace
  name           = "${var.name}-configuration"
  access_type    = "NoPublicAccess"
}

resource "oci_objectstorage_object" "configuration" {
  namespace    = oci_objectstorage_bucket.configuration.namespace
  bucket       = oci_objectstorage_bucket.configuration.name
  object       = "configuration.yaml"
  content      = local.configuration
  content_type = "application/yaml"
}

# Fails the apply if the configuration is invalid. Terraform rolls nothing back, so the text is still stored, and the
# function keeps its last good configuration, paused if the new text says so.
resource "oci_functions_invoke_function" "validation" {
  function_id           = oci_functions_function.this.id
  fn_invoke_type        = "sync"
  invoke_function_body  = jsonencode({ validate = local.configuration })
  base64_encode_content = false

  depends_on = [oci_core_network_security_group_security_rule.egress]

  lifecycle {
    replace_triggered_by = [oci_functions_function.this.image]

    postcondition {
      condition     = try(jsondecode(self.content).valid, false)
      error_message = "The function refuses the configuration: ${try(jsondecode(self.content).errorMessage, self.content)}"
    }
  }
}

resource "oci_logging_log_group" "this" {
  compartment_id = var.compartment_ocid
  display_name   = var.name
}

resource "oci_logging_log" "function" {
  log_group_id       = oci_logging_log_group.this.id
  display_name       = var.name
  log_type           = "SERVICE"
  is_enabled         = true
  retention_duration = 30

  configuration {
    compartment_id = var.compartment_ocid

    source {
      source_type = "OCISERVICE"
      service     = "functions"
      category    = "invoke"
      resource    = oci_functions_application.this.id
    }
  }
}
