output "function" {
  description = "The name to invoke."
  value       = "${aws_lambda_function.this.function_name}:${aws_lambda_alias.live.name}"
}

output "role_arn" {
  description = "The function's role."
  value       = local.role_arn
}

output "table" {
  description = "The table that holds the state and the history."
  value       = aws_dynamodb_table.state.name
}

output "state" {
  description = "The value of the command line's --state."
  value       = "dynamodb://${aws_dynamodb_table.state.name}/${var.cluster_name}"
}

output "deployment_hook" {
  description = "The function that checks deployments."
  value       = aws_lambda_function.deployment_hook.arn
}

output "policies" {
  description = "The policy documents that the function's role needs in this mode, by name."
  value       = local.policies
}

output "map_roles" {
  description = "The entries for mapRoles in the aws-auth ConfigMap, if the cluster has no access entries."
  value = concat(
    [{ rolearn = local.role_arn, username = "outrigger", groups = [local.kubernetes_group] }],
    [for arn in local.own_node_role_arns : { rolearn = arn, username = "system:node:{{EC2PrivateDNSName}}", groups = ["system:bootstrappers", "system:nodes"] }],
  )
}

output "node_instance_profile" {
  description = "The instance profile of the pools' nodes."
  value       = var.node_pools ? local.node_profile_name : null
}
