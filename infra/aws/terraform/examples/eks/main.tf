# An EKS cluster from the usual module, with Outrigger observing it. Then run: kubectl apply -f rbac.yaml
terraform {
  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = ">= 6.0"
    }
  }
}

variable "vpc_id" {
  description = "The cluster's VPC."
  type        = string
}

variable "private_subnet_ids" {
  description = "Private subnets with a route to a NAT gateway."
  type        = list(string)
}

variable "package" {
  description = "The path of a release's outrigger-lambda-VERSION.zip."
  type        = string
}

module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 21.0"

  name               = "prod"
  kubernetes_version = "1.34"
  vpc_id             = var.vpc_id
  subnet_ids         = var.private_subnet_ids

  enable_cluster_creator_admin_permissions = true

  addons = {
    coredns    = {}
    kube-proxy = {}
    vpc-cni    = { before_compute = true }
  }

  # EKS gives these groups the tags that Outrigger looks for, and this module ignores later changes of desired_size.
  eks_managed_node_groups = {
    general = {
      instance_types = ["m6i.xlarge"]
      min_size       = 1
      max_size       = 20
      desired_size   = 1
    }
  }
}

resource "aws_s3_bucket" "outrigger" {
  bucket_prefix = "outrigger-"
}

module "outrigger" {
  source = "../.."

  cluster_name  = module.eks.cluster_name
  package       = var.package
  bucket        = aws_s3_bucket.outrigger.bucket
  mode          = "observe"
  configuration = yamlencode({ consolidation = true })

  vpc = {
    id                         = var.vpc_id
    subnet_ids                 = var.private_subnet_ids
    cluster_security_group_ids = [module.eks.cluster_security_group_id]
  }
}

output "state" {
  description = "The value of the command line's --state."
  value       = module.outrigger.state
}
