data "aws_partition" "this" {}
data "aws_region" "this" {}
data "aws_caller_identity" "this" {}

locals {
  partition = data.aws_partition.this.partition
  region    = data.aws_region.this.region
  account   = data.aws_caller_identity.this.account_id

  acts        = var.mode == "act"
  is_eks      = var.kubeconfig_secret == null
  kms_key_arn = one(var.kms_key[*].arn)

  # These ARNs are built from names, so that a plan shows each policy in full.
  arn = { for service in ["autoscaling", "dynamodb", "ec2", "eks", "events", "lambda", "logs", "secretsmanager", "sqs", "ssm"] :
    service => "arn:${local.partition}:${service}:${local.region}:${local.account}"
  }
  iam_arn   = "arn:${local.partition}:iam::${local.account}"
  alias_arn = "${local.arn.lambda}:function:${var.name}:live"
}

resource "aws_dynamodb_table" "state" {
  name                        = "${var.name}-state"
  billing_mode                = "PAY_PER_REQUEST"
  hash_key                    = "cluster"
  deletion_protection_enabled = var.keep_data
  tags                        = var.tags

  attribute {
    name = "cluster"
    type = "S"
  }

  # Only the pages of the history have this attribute.
  ttl {
    attribute_name = "expires"
    enabled        = true
  }

  server_side_encryption {
    enabled     = var.kms_key != null
    kms_key_arn = local.kms_key_arn
  }

  lifecycle {
    precondition {
      condition     = !var.node_pools || local.is_eks
      error_message = "node_pools needs an EKS cluster, which is reached without kubeconfig_secret."
    }
    precondition {
      condition     = var.node_pools || length(var.node_role_arns) == 0
      error_message = "node_role_arns needs node_pools."
    }
    precondition {
      condition     = var.node_instance_profile == null || length(var.node_role_arns) > 0
      error_message = "node_instance_profile needs the profile's role in node_role_arns."
    }
  }
}

resource "aws_cloudwatch_log_group" "this" {
  name              = "/outrigger/${var.name}"
  retention_in_days = var.log_retention_days
  kms_key_id        = local.kms_key_arn
  skip_destroy      = var.keep_data
  tags              = var.tags
}

resource "aws_security_group" "function" {
  count = var.vpc == null ? 0 : 1

  name_prefix = "${var.name}-"
  description = "The Outrigger function, which accepts no connections"
  vpc_id      = var.vpc.id
  tags        = var.tags
}

resource "aws_vpc_security_group_egress_rule" "function" {
  count = var.vpc == null ? 0 : 1

  description       = "To the API server, the cloud and the collector"
  security_group_id = aws_security_group.function[0].id
  ip_protocol       = "-1"
  cidr_ipv4         = "0.0.0.0/0"
  tags              = var.tags
}

resource "aws_vpc_security_group_ingress_rule" "api_server" {
  count = var.vpc == null ? 0 : length(var.vpc.cluster_security_group_ids)

  description                  = "From the Outrigger function"
  security_group_id            = var.vpc.cluster_security_group_ids[count.index]
  referenced_security_group_id = aws_security_group.function[0].id
  ip_protocol                  = "tcp"
  from_port                    = 443
  to_port                      = 443
  tags                         = var.tags
}
