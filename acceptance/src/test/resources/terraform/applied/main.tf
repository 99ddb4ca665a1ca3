# The module, as far as moto can create it: moto has no access entries.
provider "aws" {
  skip_metadata_api_check = true
  s3_use_path_style       = true
}

variable "configuration" {
  type = string
}

module "outrigger" {
  source = "../module"

  cluster_name        = "prod"
  package             = "package.zip"
  bucket              = "packages"
  configuration       = var.configuration
  create_access_entry = false
}
