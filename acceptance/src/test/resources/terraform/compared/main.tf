# The module, with the same choices as the stacks of TerraformTest.
provider "aws" {
  skip_metadata_api_check = true
}

locals {
  account = "123456789012"
}

module "plain" {
  source = "../module"

  cluster_name = "prod"
  package      = "main.tf"
  bucket       = "settings"
}

module "everything" {
  source = "../module"

  cluster_name             = "prod"
  package                  = "main.tf"
  bucket                   = "settings"
  mode                     = "act"
  node_pools               = true
  node_role_arns           = ["arn:aws:iam::${local.account}:role/other"]
  many_clusters            = true
  vpc                      = { id = "vpc-1", subnet_ids = ["subnet-1"], cluster_security_group_ids = ["sg-1"] }
  permissions_boundary_arn = "arn:aws:iam::${local.account}:policy/boundary"
  kms_key                  = { arn = "arn:aws:kms:us-east-1:${local.account}:key/1f2e" }
  otlp_headers_secret      = { arn = "arn:aws:secretsmanager:us-east-1:${local.account}:secret:otlp-AbCdEf" }
  alarm_topic_arn          = "arn:aws:sns:us-east-1:${local.account}:on-call"
  max_failing_minutes      = 7
  memory_size              = 2048
  log_retention_days       = 7
}

module "elsewhere" {
  source = "../module"

  cluster_name        = "prod"
  package             = "main.tf"
  bucket              = "settings"
  mode                = "act"
  kubeconfig_secret   = { arn = "arn:aws:secretsmanager:us-east-1:${local.account}:secret:prod-AbCdEf" }
  interruption_events = false
  snap_start          = false
}

module "own_roles" {
  source = "../module"

  cluster_name          = "prod"
  package               = "main.tf"
  bucket                = "settings"
  mode                  = "act"
  node_pools            = true
  node_role_arns        = ["arn:aws:iam::${local.account}:role/own-nodes"]
  function_role         = { arn = "arn:aws:iam::${local.account}:role/own" }
  scheduler_role        = { arn = "arn:aws:iam::${local.account}:role/own-scheduler" }
  node_instance_profile = { name = "own-nodes" }
}
