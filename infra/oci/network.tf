locals {
  ports = { oci_services = 443, api_server = 6443 }
}

resource "oci_core_network_security_group" "function" {
  compartment_id = var.network_compartment_ocid
  vcn_id         = var.vcn_ocid
  display_name   = var.name
}

resource "oci_core_network_security_group_security_rule" "egress" {
  for_each = local.ports

  network_security_group_id = oci_core_network_security_group.function.id
  description               = "To ${replace(each.key, "_", " ")}"
  direction                 = "EGRESS"
  protocol                  = "6"
  destination_type          = "CIDR_BLOCK"
  destination               = "0.0.0.0/0"

  tcp_options {
    destination_port_range {
      min = each.value
      max = each.value
    }
  }
}

resource "oci_core_network_security_group_security_rule" "api_server" {
  count = var.cluster_security_group_ocid == "" ? 0 : 1

  network_security_group_id = var.cluster_security_group_ocid
  description               = "From the function ${var.name}"
  direction                 = "INGRESS"
  protocol                  = "6"
  source_type               = "NETWORK_SECURITY_GROUP"
  source                    = oci_core_network_security_group.function.id

  tcp_options {
    destination_port_range {
      min = local.ports.api_server
      max = local.ports.api_server
    }
  }
}
