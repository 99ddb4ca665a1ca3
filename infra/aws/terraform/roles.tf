locals {
  role_arn         = var.function_role == null ? "${local.iam_arn}:role/${var.name}-function" : var.function_role.arn
  kubernetes_group = local.acts ? "outrigger" : "outrigger-observer"

  makes_node_role    = var.node_pools && var.node_instance_profile == null
  own_node_role_arns = local.makes_node_role ? ["${local.iam_arn}:role/${var.name}-node"] : []
  node_profile_name  = var.node_instance_profile == null ? "${var.name}-node" : var.node_instance_profile.name
}

resource "aws_iam_role" "function" {
  count = var.function_role == null ? 1 : 0

  name                 = "${var.name}-function"
  permissions_boundary = var.permissions_boundary_arn
  tags                 = var.tags

  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { Service = "lambda.amazonaws.com" }
      Action    = "sts:AssumeRole"
    }]
  })
}

resource "aws_iam_role_policy" "function" {
  for_each = toset(var.function_role != null ? [] : local.acts ? ["observe", "act"] : ["observe"])

  name   = each.key
  role   = aws_iam_role.function[0].name
  policy = local.policies[each.key]
}

resource "aws_iam_role" "scheduler" {
  count = var.scheduler_role == null ? 1 : 0

  name                 = "${var.name}-scheduler"
  permissions_boundary = var.permissions_boundary_arn
  tags                 = var.tags

  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { Service = "scheduler.amazonaws.com" }
      Action    = "sts:AssumeRole"
      Condition = { StringEquals = { "aws:SourceAccount" = local.account } }
    }]
  })
}

resource "aws_iam_role_policy" "scheduler" {
  count = var.scheduler_role == null ? 1 : 0

  name = "invoke"
  role = aws_iam_role.scheduler[0].name

  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "lambda:InvokeFunction", Resource = local.alias_arn }]
  })
}

# A destroy deletes the nodes' role too, so terminate the pools' instances first, or give node_instance_profile.
resource "aws_iam_role" "node" {
  count = local.makes_node_role ? 1 : 0

  name                 = "${var.name}-node"
  description          = "The nodes that Outrigger launches for ${var.cluster_name}"
  permissions_boundary = var.permissions_boundary_arn
  tags                 = var.tags

  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { Service = "ec2.${data.aws_partition.this.dns_suffix}" }
      Action    = "sts:AssumeRole"
    }]
  })
}

resource "aws_iam_role_policy_attachment" "node" {
  for_each = toset(local.makes_node_role ? ["AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryPullOnly", "AmazonEKS_CNI_Policy"] : [])

  role       = aws_iam_role.node[0].name
  policy_arn = "arn:${local.partition}:iam::aws:policy/${each.key}"
}

# The CNI's managed policy covers only IPv4.
resource "aws_iam_role_policy" "node" {
  count = local.makes_node_role ? 1 : 0

  name = "cni-ipv6"
  role = aws_iam_role.node[0].name

  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "ec2:AssignIpv6Addresses", Resource = "${local.arn.ec2}:network-interface/*" }]
  })
}

resource "aws_iam_instance_profile" "node" {
  count = local.makes_node_role ? 1 : 0

  name = local.node_profile_name
  role = aws_iam_role.node[0].name
  tags = var.tags
}

resource "aws_eks_access_entry" "node" {
  count = local.makes_node_role && var.create_access_entry ? 1 : 0

  cluster_name  = var.cluster_name
  principal_arn = local.own_node_role_arns[0]
  type          = "EC2_LINUX"
  tags          = var.tags

  depends_on = [aws_iam_role.node]
}
