variable "tenancy_ocid" {
  description = "The tenancy, which holds the dynamic group and the policy."
  type        = string
}

variable "region" {
  description = "The cluster's region."
  type        = string
}

variable "compartment_ocid" {
  description = "The compartment for the function, its table, bucket, logs and alarms."
  type        = string
}

variable "name" {
  description = "The prefix of the names of the stack's resources. Each stack in a tenancy needs its own."
  type        = string
  default     = "outrigger"

  validation {
    condition     = can(regex("^[a-z][a-z0-9-]{0,39}$", var.name))
    error_message = "Use up to 40 lower-case letters, digits and hyphens, starting with a letter."
  }
}

variable "cluster_compartment_ocid" {
  description = "The compartment of the cluster."
  type        = string
}

variable "cluster_ocid" {
  description = "The OKE cluster to scale."
  type        = string

  validation {
    condition     = can(regex("^ocid1\\.cluster\\.[a-z0-9.-]+$", var.cluster_ocid))
    error_message = "This must be a cluster's OCID, which starts with ocid1.cluster."
  }
}

variable "node_pool_compartment_ocid" {
  description = "The compartment of the node pools, if it is not the cluster's."
  type        = string
  default     = ""
}

variable "configuration" {
  description = "The add-on's keys and values, as YAML or JSON, or the output of oci ce cluster get-addon. It needs nodes or nodeGroupAutoDiscovery."
  type        = string

  validation {
    condition     = can(regex("(?i)nodes|node-?group-?auto-?discovery", var.configuration))
    error_message = "The configuration needs nodes or nodeGroupAutoDiscovery, to say which pools to scale."
  }
}

variable "mode" {
  description = "With observe, the function logs what it would do, and has no permission to change a pool."
  type        = string
  default     = "observe"

  validation {
    condition     = contains(["observe", "act"], var.mode)
    error_message = "The mode is observe or act."
  }
}

variable "cadence" {
  description = "When the function keeps running between heartbeats to follow scanInterval: never (minute), during a scale-up or a drain (adaptive), or always (continuous)."
  type        = string
  default     = "adaptive"

  validation {
    condition     = contains(["minute", "adaptive", "continuous"], var.cadence)
    error_message = "The cadence is minute, adaptive or continuous."
  }
}

variable "image" {
  description = "The function's image, in this region's OCI Registry, with its tag."
  type        = string

  validation {
    condition     = can(regex("^[^/\\s]+/[^/\\s]+/[^:\\s]+:[^:/\\s]+$", var.image))
    error_message = "Write the image as <registry>/<namespace>/<repository>:<tag>."
  }
}

variable "architecture" {
  description = "The processor that the image was built for."
  type        = string
  default     = "GENERIC_X86"

  validation {
    condition     = contains(["GENERIC_X86", "GENERIC_ARM"], var.architecture)
    error_message = "The architecture is GENERIC_X86 or GENERIC_ARM."
  }
}

variable "memory_mb" {
  description = "The function's memory, which also sets its share of a processor."
  type        = string
  default     = "1024"

  validation {
    condition     = contains(["512", "1024", "2048", "3072"], var.memory_mb)
    error_message = "The memory is 512, 1024, 2048 or 3072."
  }
}

variable "table_capacity" {
  description = "How the state table is billed. A tenancy may have only three on-demand tables in a region."
  type        = string
  default     = "on-demand"

  validation {
    condition     = contains(["on-demand", "provisioned"], var.table_capacity)
    error_message = "The table's capacity is on-demand or provisioned."
  }
}

variable "network_compartment_ocid" {
  description = "The compartment of the VCN and of the nodes' subnets."
  type        = string
}

variable "vcn_ocid" {
  description = "The cluster's VCN."
  type        = string
}

variable "subnet_ocid" {
  description = "The function's subnet. It must reach the API server, and OCI's services through a service or NAT gateway."
  type        = string
}

variable "cluster_endpoint" {
  description = "Which address of the API server the function uses."
  type        = string
  default     = "private"

  validation {
    condition     = contains(["private", "public"], var.cluster_endpoint)
    error_message = "The endpoint is private or public."
  }
}

variable "cluster_security_group_ocid" {
  description = "The network security group of the API endpoint, if it has one. The stack adds a rule that lets the function in."
  type        = string
  default     = ""
}

variable "alarm_email" {
  description = "Where alarms are sent. Other subscriptions can be added to the alarm topic."
  type        = string
  default     = ""
}

variable "otlp_headers_secret_ocid" {
  description = "The Vault secret that holds the headers for the configuration's otlpEndpoint, as name=value,name=value."
  type        = string
  default     = ""

  validation {
    condition     = can(regex("^(ocid1\\.vaultsecret\\.[0-9a-z.-]+)?$", var.otlp_headers_secret_ocid))
    error_message = "This must be the OCID of a Vault secret."
  }
}

variable "max_failing_minutes" {
  description = "Cluster Autoscaler's maxFailingTime. An alarm fires after this long without a successful scan."
  type        = number
  default     = 15

  validation {
    condition     = contains(range(3, 61), var.max_failing_minutes)
    error_message = "This must be a whole number from 3 to 60."
  }
}
