resource "aws_s3_object" "package" {
  bucket     = var.bucket
  key        = "outrigger-packages/${var.name}/${filesha256(var.package)}.zip"
  source     = var.package
  kms_key_id = local.kms_key_arn

  lifecycle {
    create_before_destroy = true
  }
}

resource "aws_lambda_function" "this" {
  function_name = var.name
  description   = "Outrigger"
  s3_bucket     = aws_s3_object.package.bucket
  s3_key        = aws_s3_object.package.key
  handler       = "dev.outrigger.function.aws.Handler"
  runtime       = "java25"
  architectures = ["arm64"]
  memory_size   = var.memory_size
  timeout       = 120
  role          = local.role_arn
  kms_key_arn   = local.kms_key_arn
  publish       = true
  tags          = var.tags

  dynamic "snap_start" {
    for_each = var.snap_start ? ["PublishedVersions"] : []

    content {
      apply_on = snap_start.value
    }
  }

  logging_config {
    log_format = "Text"
    log_group  = aws_cloudwatch_log_group.this.name
  }

  # The settings are in Parameter Store, so that changing them publishes no version.
  environment {
    variables = {
      OUTRIGGER_STACK             = var.name
      OUTRIGGER_TABLE             = aws_dynamodb_table.state.name
      OUTRIGGER_QUEUE_URL         = aws_sqs_queue.ticks.url
      OUTRIGGER_INTERRUPTIONS_URL = aws_sqs_queue.interruptions.url
      POWERTOOLS_SERVICE_NAME     = "outrigger"
      AWS_EMF_ENVIRONMENT         = "Lambda"
      JAVA_TOOL_OPTIONS           = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    }
  }

  dynamic "vpc_config" {
    for_each = var.vpc[*]

    content {
      subnet_ids         = vpc_config.value.subnet_ids
      security_group_ids = [aws_security_group.function[0].id]
    }
  }

  depends_on = [aws_iam_role.function, aws_iam_role_policy.function]
}

resource "aws_lambda_alias" "live" {
  name             = "live"
  function_name    = aws_lambda_function.this.function_name
  function_version = aws_lambda_function.this.version
}

# No retries: the next minute's invocation replaces a failed one.
resource "aws_lambda_function_event_invoke_config" "live" {
  function_name                = aws_lambda_function.this.function_name
  qualifier                    = aws_lambda_alias.live.name
  maximum_retry_attempts       = 0
  maximum_event_age_in_seconds = 60
}

# Checks deployments. It stays outside the VPC, so that it needs no endpoint.
resource "aws_lambda_function" "deployment_hook" {
  function_name = "${var.name}-deployment-hook"
  description   = "Checks Outrigger's deployments"
  s3_bucket     = aws_s3_object.package.bucket
  s3_key        = aws_s3_object.package.key
  handler       = "dev.outrigger.function.aws.DeploymentHook"
  runtime       = "java25"
  architectures = ["arm64"]
  memory_size   = 1024
  timeout       = 300
  role          = local.role_arn
  kms_key_arn   = local.kms_key_arn
  tags          = var.tags

  logging_config {
    log_format = "Text"
    log_group  = aws_cloudwatch_log_group.this.name
  }

  environment {
    variables = { OUTRIGGER_TABLE = aws_dynamodb_table.state.name }
  }

  depends_on = [aws_iam_role.function, aws_iam_role_policy.function]
}
