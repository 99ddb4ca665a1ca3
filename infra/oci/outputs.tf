output "function_ocid" {
  description = "For oci fn function invoke --function-id."
  value       = oci_functions_function.this.id
}

output "state_table_ocid" {
  description = "For outrigger status --state oci-nosql://<OCID>."
  value       = oci_nosql_table.state.id
}

output "alarm_topic_ocid" {
  description = "Subscribe to this topic to get the alarms."
  value       = oci_ons_notification_topic.alarms.id
}

output "rbac_binding" {
  description = "Apply this with kubectl, after infra/rbac.yaml."
  value       = templatefile("${path.module}/rbac-binding.yaml.tftpl", { dynamic_group = oci_identity_dynamic_group.function.id })
}
