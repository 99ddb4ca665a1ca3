locals {
  # The events name no cluster and no tag, so each rule matches every instance of the account and region.
  all_rules = {
    warning = {
      description = "Tells Outrigger of instances that EC2 will reclaim, or is likely to"
      pattern = jsonencode({
        source = ["aws.ec2"]
        detail-type = [
          "EC2 Spot Instance Interruption Warning",
          "EC2 Capacity Reservation Instance Interruption Warning",
          "EC2 Instance Rebalance Recommendation",
        ]
      })
    }
    state-change = {
      description = "Tells Outrigger of instances that stop or terminate"
      pattern = jsonencode({
        source      = ["aws.ec2"]
        detail-type = ["EC2 Instance State-change Notification"]
        detail      = { state = ["stopping", "stopped", "shutting-down", "terminated"] }
      })
    }
    maintenance = {
      description = "Tells Outrigger of maintenance that is scheduled for instances"
      pattern = jsonencode({
        source      = ["aws.health"]
        detail-type = ["AWS Health Event"]
        detail      = { service = ["EC2"], eventTypeCategory = ["scheduledChange"] }
      })
    }
  }
  rules = { for name, rule in local.all_rules : name => rule if var.interruption_events }

  ticks_arn         = "${local.arn.sqs}:${var.name}-ticks"
  interruptions_arn = "${local.arn.sqs}:${var.name}-interruptions"
}

resource "aws_scheduler_schedule" "minute" {
  name                = var.name
  schedule_expression = "rate(1 minute)"

  flexible_time_window {
    mode = "OFF"
  }

  target {
    arn      = local.alias_arn
    role_arn = var.scheduler_role == null ? "${local.iam_arn}:role/${aws_iam_role.scheduler[0].name}" : var.scheduler_role.arn
    input    = jsonencode({ schedule = true })

    retry_policy {
      maximum_retry_attempts       = 0
      maximum_event_age_in_seconds = 60
    }
  }

  depends_on = [aws_lambda_alias.live, aws_ssm_parameter.cluster]
}

resource "aws_sqs_queue" "ticks" {
  name = "${var.name}-ticks"

  # A message expires before it could be delivered a second time.
  message_retention_seconds  = 180
  visibility_timeout_seconds = 720
  sqs_managed_sse_enabled    = var.kms_key == null ? true : null
  kms_master_key_id          = local.kms_key_arn
  tags                       = var.tags
}

resource "aws_sqs_queue" "interruptions" {
  name = "${var.name}-interruptions"

  # After an hour only maintenance is still ahead, and scans look that up too.
  message_retention_seconds = 3600

  # Lambda allows no less than the function's timeout. The function shortens it for each message.
  visibility_timeout_seconds = 120
  sqs_managed_sse_enabled    = var.kms_key == null ? true : null
  kms_master_key_id          = local.kms_key_arn
  tags                       = var.tags
}

resource "aws_lambda_event_source_mapping" "ticks" {
  function_name    = local.alias_arn
  event_source_arn = local.ticks_arn

  # In a batch, a slow cluster would hold up the others.
  batch_size = 1

  depends_on = [aws_lambda_alias.live]
}

resource "aws_lambda_event_source_mapping" "interruptions" {
  function_name    = local.alias_arn
  event_source_arn = local.interruptions_arn
  enabled          = var.interruption_events

  # The most that needs no batching window.
  batch_size              = 10
  function_response_types = ["ReportBatchItemFailures"]

  depends_on = [aws_lambda_alias.live]
}

resource "aws_cloudwatch_event_rule" "interruption" {
  for_each = local.rules

  name          = "${var.name}-${each.key}"
  description   = each.value.description
  event_pattern = each.value.pattern
  tags          = var.tags
}

resource "aws_cloudwatch_event_target" "interruption" {
  for_each = local.rules

  rule      = aws_cloudwatch_event_rule.interruption[each.key].name
  target_id = "queue"
  arn       = local.interruptions_arn

  depends_on = [aws_sqs_queue_policy.interruptions]
}

resource "aws_sqs_queue_policy" "interruptions" {
  count = var.interruption_events ? 1 : 0

  queue_url = aws_sqs_queue.interruptions.url

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Sid       = "OwnRules"
      Effect    = "Allow"
      Principal = { Service = "events.amazonaws.com" }
      Action    = "sqs:SendMessage"
      Resource  = local.interruptions_arn
      Condition = { ArnEquals = { "aws:SourceArn" = [for name in keys(local.rules) : "${local.arn.events}:rule/${var.name}-${name}"] } }
    }]
  })
}
