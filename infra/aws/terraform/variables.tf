# A variable that decides whether a resource exists is an object, so that Terraform can tell that it is set before it knows the ARN.

variable "name" {
  description = "Names the function and begins every other name. The docs call it STACK."
  type        = string
  default     = "outrigger"

  validation {
    condition     = can(regex("^[A-Za-z][0-9A-Za-z-]{0,47}$", var.name))
    error_message = "The name has up to 48 letters, digits and hyphens, and starts with a letter."
  }
}

variable "cluster_name" {
  description = "The EKS cluster's name. With kubeconfig_secret, any name that identifies the cluster."
  type        = string

  validation {
    condition     = can(regex("^[0-9A-Za-z][0-9A-Za-z_-]{0,99}$", var.cluster_name))
    error_message = "The name has up to 100 letters, digits, hyphens and underscores."
  }
}

variable "package" {
  description = "The path of a release's outrigger-lambda-VERSION.zip."
  type        = string
}

variable "bucket" {
  description = "A bucket in this region. The module puts the package there, and under outrigger/NAME/ a configuration of over 4 KB."
  type        = string
}

variable "mode" {
  description = "With observe, the function logs what it would do and has no permission to do it."
  type        = string
  default     = "observe"

  validation {
    condition     = contains(["observe", "act"], var.mode)
    error_message = "The mode is observe or act."
  }
}

variable "configuration" {
  description = "Settings as YAML or JSON, up to 1 MiB. By default, the groups that are tagged for Cluster Autoscaler are managed."
  type        = string
  default     = "{}"

  validation {
    condition     = trimspace(var.configuration) != ""
    error_message = "Write {} for the defaults."
  }
}

variable "node_pools" {
  description = "Allows nodePools in the configuration. Makes a role for their nodes, and with act lets Outrigger launch and terminate their instances."
  type        = bool
  default     = false
}

variable "node_role_arns" {
  description = "The roles of the instance profiles that node pools name themselves, which Outrigger may then give to instances."
  type        = list(string)
  default     = []
}

variable "create_access_entry" {
  description = "Lets the function's role into the EKS cluster. For an aws-auth cluster, say false and use the map_roles output."
  type        = bool
  default     = true
}

variable "kubeconfig_secret" {
  description = "For a cluster that is not EKS, the secret that holds its kubeconfig."
  type        = object({ arn = string })
  default     = null
}

variable "many_clusters" {
  description = "Lets the function assume the roles and read the secrets of further clusters."
  type        = bool
  default     = false
}

variable "vpc" {
  description = "For a private API endpoint: subnets that reach it, and AWS through NAT or endpoints. The security groups are opened to the function on port 443."
  type        = object({ id = string, subnet_ids = list(string), cluster_security_group_ids = optional(list(string), []) })
  default     = null
}

variable "permissions_boundary_arn" {
  description = "The permissions boundary of every role that the module makes."
  type        = string
  default     = null
}

variable "function_role" {
  description = "A role of your own for the functions. The module then makes none, and grants it nothing. The output policies has what it needs."
  type        = object({ arn = string })
  default     = null
}

variable "scheduler_role" {
  description = "A role of your own, with which EventBridge Scheduler may invoke the function's alias live."
  type        = object({ arn = string })
  default     = null
}

variable "node_instance_profile" {
  description = "An instance profile of your own for the nodes of node pools. List its role in node_role_arns, and give it an access entry."
  type        = object({ name = string })
  default     = null
}

variable "kms_key" {
  description = "A customer managed key for the table, the queues, the logs, the objects and the functions. Its policy must admit CloudWatch Logs and EventBridge."
  type        = object({ arn = string })
  default     = null
}

variable "keep_data" {
  description = "Protects the table from deletion, and leaves the log group in place on a destroy."
  type        = bool
  default     = true
}

variable "otlp_headers_secret" {
  description = "The secret that holds the headers for the configuration's otlpEndpoint, as name=value,name=value."
  type        = object({ arn = string })
  default     = null
}

variable "interruption_events" {
  description = "Invokes the function at once for Spot warnings, scheduled maintenance and stopped instances in this account and region."
  type        = bool
  default     = true
}

variable "alarm_topic_arn" {
  description = "The SNS topic that alarms notify."
  type        = string
  default     = null
}

variable "max_failing_minutes" {
  description = "An alarm fires after this long without a successful scan."
  type        = number
  default     = 15

  validation {
    condition     = var.max_failing_minutes >= 3 && var.max_failing_minutes <= 1440
    error_message = "This is from 3 to 1440."
  }
}

variable "memory_size" {
  description = "The function's memory in MB, which also sets its share of a processor."
  type        = number
  default     = 1024

  validation {
    condition     = var.memory_size >= 512 && var.memory_size <= 10240
    error_message = "This is from 512 to 10240."
  }
}

variable "snap_start" {
  description = "Starts the function from a snapshot. Say false in a region that lacks SnapStart."
  type        = bool
  default     = true
}

variable "log_retention_days" {
  description = "How long logs are kept."
  type        = number
  default     = 30
}

variable "tags" {
  description = "Tags for every resource that takes them."
  type        = map(string)
  default     = {}
}
