locals {
  metric_namespace = "outrigger"
  of_cluster       = "{cluster = \"${var.cluster_ocid}\"}"
  failing_window   = "[${var.max_failing_minutes}m]"

  alarms = {
    scans-fail = {
      query   = "ScanSucceeded${local.failing_window}${local.of_cluster}.max() < 1"
      pending = "PT3M"
      body    = "No scan has succeeded for ${var.max_failing_minutes} minutes. Invoke the function with {\"doctor\": true}."
    }
    # A threshold alarm does not fire when there is no data, so missing data has its own alarm.
    scans-stopped = {
      query   = "ScanSucceeded${local.failing_window}${local.of_cluster}.groupBy(cluster).absent(3d)"
      pending = "PT1M"
      body    = "The function has not reported for ${var.max_failing_minutes} minutes. Check that the heartbeat alarm fires, and read the function's log."
    }
    pods-pending = {
      query   = "LongestPending[5m]${local.of_cluster}.min() > 900"
      pending = "PT1M"
      body    = "Pods have been pending for over 15 minutes. Invoke the function with {\"dryRun\": true} for the reasons."
    }
    pools-failing = {
      query   = "FailingGroups[5m]${local.of_cluster}.min() > 0"
      pending = "PT5M"
      body    = "A node pool keeps failing, or the replacement of its nodes is halted. The log names it and says why."
    }
    bad-configuration = {
      query   = "BadConfiguration[5m]${local.of_cluster}.min() > 0"
      pending = "PT1M"
      body    = "The stored configuration is invalid or cannot be read. Invoke the function with {\"doctor\": true}."
    }
    halted = {
      query   = "Halted[5m]${local.of_cluster}.min() > 0"
      pending = "PT1M"
      body    = "Scaling is paused, has no node pool, or is halted by another autoscaler, an outage or an incomplete read. The log says which, and what to do."
    }
  }
}

resource "oci_ons_notification_topic" "alarms" {
  compartment_id = var.compartment_ocid
  name           = "${var.name}-alarms"
}

resource "oci_ons_subscription" "email" {
  count = var.alarm_email == "" ? 0 : 1

  compartment_id = var.compartment_ocid
  topic_id       = oci_ons_notification_topic.alarms.id
  protocol       = "EMAIL"
  endpoint       = var.alarm_email
}

resource "oci_monitoring_alarm" "health" {
  for_each = local.alarms

  compartment_id        = var.compartment_ocid
  metric_compartment_id = var.compartment_ocid
  display_name          = "${var.name}-${each.key}"
  body                  = each.value.body
  is_enabled            = true
  severity              = "CRITICAL"
  namespace             = local.metric_namespace
  query                 = each.value.query
  pending_duration      = each.value.pending
  message_format        = "ONS_OPTIMIZED"
  destinations          = [oci_ons_notification_topic.alarms.id]
}
