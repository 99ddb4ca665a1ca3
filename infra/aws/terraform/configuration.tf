locals {
  # A parameter holds 4,096 bytes, which are 5,460 characters or so of Base64. It may not hold "{{" either.
  configuration_in_s3 = length(base64encode(var.configuration)) > 5460 || strcontains(var.configuration, "{{")
  configuration_key   = "outrigger/${var.name}/${var.cluster_name}-${sha256(var.configuration)}.yaml"
  configuration       = local.configuration_in_s3 ? "s3://${var.bucket}/${local.configuration_key}" : var.configuration

  cluster_entry = merge(
    { mode = var.mode },
    var.node_pools ? { instanceProfile = local.node_profile_name } : { kubeconfigSecret = local.is_eks ? "" : var.kubeconfig_secret.arn },
    { for secret in var.otlp_headers_secret[*] : "otlpHeadersSecret" => secret.arn },
  )
}

# Each revision has a key of its own, so that the function reads none before the hook has checked it.
resource "aws_s3_object" "configuration" {
  count = local.configuration_in_s3 ? 1 : 0

  bucket     = var.bucket
  key        = local.configuration_key
  content    = var.configuration
  kms_key_id = local.kms_key_arn

  lifecycle {
    create_before_destroy = true
  }
}

# An invalid configuration fails the apply here, before it or the mode is stored.
resource "aws_lambda_invocation" "valid_configuration" {
  function_name = aws_lambda_function.deployment_hook.function_name

  input = jsonencode({
    ResourceType       = "Custom::ValidConfiguration"
    ResourceProperties = { ClusterName = var.cluster_name, Mode = var.mode, Configuration = local.configuration, NodePools = var.node_pools }
  })

  depends_on = [aws_s3_object.configuration]
}

resource "aws_ssm_parameter" "configuration" {
  name           = "/outrigger/${var.name}/configuration/${var.cluster_name}"
  type           = "String"
  insecure_value = local.configuration
  tags           = var.tags

  depends_on = [aws_lambda_invocation.valid_configuration]
}

resource "aws_ssm_parameter" "cluster" {
  name           = "/outrigger/${var.name}/clusters/${var.cluster_name}"
  type           = "String"
  insecure_value = jsonencode(local.cluster_entry)
  tags           = var.tags

  depends_on = [aws_ssm_parameter.configuration, aws_iam_instance_profile.node]
}

# On a switch to observe, waits for the function to remove its taints while it still has the permission.
# The hook returns at once if the function has never acted.
resource "aws_lambda_invocation" "marks_undone" {
  function_name = aws_lambda_function.deployment_hook.function_name

  input = jsonencode({
    ResourceType          = "Custom::MarksUndone"
    ResourceProperties    = { ClusterName = var.cluster_name, Mode = var.mode }
    OldResourceProperties = { Mode = "act" }
  })

  depends_on = [aws_ssm_parameter.cluster]
}

resource "aws_eks_access_entry" "function" {
  count = local.is_eks && var.create_access_entry ? 1 : 0

  cluster_name      = var.cluster_name
  principal_arn     = local.role_arn
  type              = "STANDARD"
  kubernetes_groups = [local.kubernetes_group]
  tags              = var.tags

  depends_on = [aws_lambda_invocation.marks_undone]
}
