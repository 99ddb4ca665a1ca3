locals {
  namespace = "Outrigger/${var.name}"
  topics    = var.alarm_topic_arn[*]

  # Each fires once its metric has stayed above the threshold for so many periods of five minutes.
  threshold_alarms = {
    pending-pods = {
      metric      = "LongestPending"
      threshold   = 900
      periods     = 1
      description = "Pods of ${var.cluster_name} have been pending for over 15 minutes. Invoke the function with {\"dryRun\": true} for the reasons."
    }
    failing-groups = {
      metric      = "FailingGroups"
      threshold   = 0
      periods     = 2
      description = "A node group of ${var.cluster_name} keeps failing. Invoke the function with {\"dryRun\": true} for the cloud's message."
    }
    bad-configuration = {
      metric      = "BadConfiguration"
      threshold   = 0
      periods     = 1
      description = "The stored configuration of ${var.cluster_name} is invalid or cannot be read. Invoke the function with {\"doctor\": true}."
    }
    halted = {
      metric      = "Halted"
      threshold   = 0
      periods     = 1
      description = "Scaling of ${var.cluster_name} is paused, has no group, or is halted by another autoscaler, an outage, a wrong cluster or an incomplete read. The log says which, and what to do."
    }
  }

  graphs = [
    { title = "Nodes", width = 8, metrics = [["Nodes", "Maximum"]] },
    { title = "Pending pods", width = 8, metrics = [["PendingPods", "Maximum"]] },
    { title = "Unneeded, due and blocked nodes", width = 8, metrics = [["UnneededNodes", "Maximum"], ["DueNodes", "Maximum"], ["BlockedNodes", "Maximum"]] },
    { title = "Nodes requested or terminated", width = 6, metrics = [["Actions", "Sum"]] },
    { title = "Failures", width = 6, metrics = [["Failures", "Sum"], ["FailingGroups", "Maximum"]] },
    { title = "Scan time (ms)", width = 6, metrics = [["ScanTime", "Maximum"]] },
    { title = "Memory (MB)", width = 6, metrics = [["Memory", "Maximum"]] },
  ]
}

resource "aws_cloudwatch_metric_alarm" "no_scan" {
  alarm_name          = "${var.name}-no-scan"
  alarm_description   = "No scan of ${var.cluster_name} has succeeded for ${var.max_failing_minutes} minutes. Invoke the function with {\"doctor\": true}."
  namespace           = local.namespace
  metric_name         = "ScanSucceeded"
  dimensions          = { Cluster = var.cluster_name }
  statistic           = "Maximum"
  period              = 60
  evaluation_periods  = var.max_failing_minutes
  comparison_operator = "LessThanThreshold"
  threshold           = 1
  treat_missing_data  = "breaching"
  alarm_actions       = local.topics
  ok_actions          = local.topics
  tags                = var.tags
}

resource "aws_cloudwatch_metric_alarm" "threshold" {
  for_each = local.threshold_alarms

  alarm_name          = "${var.name}-${each.key}"
  alarm_description   = each.value.description
  namespace           = local.namespace
  metric_name         = each.value.metric
  dimensions          = { Cluster = var.cluster_name }
  statistic           = "Minimum"
  period              = 300
  evaluation_periods  = each.value.periods
  comparison_operator = "GreaterThanThreshold"
  threshold           = each.value.threshold
  treat_missing_data  = "notBreaching"
  alarm_actions       = local.topics
  ok_actions          = local.topics
  tags                = var.tags
}

resource "aws_cloudwatch_dashboard" "this" {
  dashboard_name = "${var.name}-${local.region}"

  dashboard_body = jsonencode({
    widgets = concat(
      [{
        type   = "alarm"
        width  = 24
        height = 2
        properties = {
          alarms = formatlist("arn:${local.partition}:cloudwatch:${local.region}:${local.account}:alarm:${var.name}-%s", concat(["no-scan"], keys(local.threshold_alarms)))
        }
      }],
      [for graph in local.graphs : {
        type  = "metric"
        width = graph.width
        properties = {
          title  = graph.title
          region = local.region

          # Each search finds the metric of every cluster that the function serves.
          metrics = concat(
            [for metric in graph.metrics : [{ expression = "SEARCH('{\"${local.namespace}\",Cluster} MetricName=\"${metric[0]}\"', '${metric[1]}')" }]],
            [for errors in [["AWS/Lambda", "Errors", "FunctionName", var.name, { stat = "Sum" }]] : errors if graph.title == "Failures"],
          )
        }
      }],
      [{
        type  = "log"
        width = 24
        properties = {
          title  = "Actions and warnings"
          region = local.region
          view   = "table"
          query  = "SOURCE '${aws_cloudwatch_log_group.this.name}' | filter level in ['WARN', 'ERROR'] or ispresent(nodeGroup) | fields @timestamp, cluster, event, subject, message | sort @timestamp desc | limit 100"
        }
      }],
    )
  })
}
