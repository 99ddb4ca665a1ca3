terraform {
  # Resource Manager runs 1.5.7.
  required_version = ">= 1.5.0"

  required_providers {
    oci = {
      source  = "oracle/oci"
      version = ">= 7.0.0, < 9.0.0"
    }
  }
}

provider "oci" {
  region = var.region
}

# Dynamic groups and policies can be written only in the tenancy's home region.
provider "oci" {
  alias  = "home"
  region = one([for region in data.oci_identity_region_subscriptions.all.region_subscriptions : region.region_name if region.is_home_region])
}

data "oci_identity_region_subscriptions" "all" {
  tenancy_id = var.tenancy_ocid
}
