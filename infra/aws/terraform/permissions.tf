# What the function may do. docs/security.md gives the reason for each permission.
locals {
  observe = concat(
    [
      {
        Sid      = "Logs"
        Effect   = "Allow"
        Action   = ["logs:CreateLogStream", "logs:PutLogEvents"]
        Resource = "${local.arn.logs}:log-group:/outrigger/${var.name}:*"
      },
      {
        Sid      = "Ticks"
        Effect   = "Allow"
        Action   = ["sqs:SendMessage", "sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"]
        Resource = local.ticks_arn
      },
      {
        Sid      = "Interruptions"
        Effect   = "Allow"
        Action   = ["sqs:ReceiveMessage", "sqs:ChangeMessageVisibility", "sqs:DeleteMessage", "sqs:GetQueueAttributes"]
        Resource = local.interruptions_arn
      },
      {
        Sid      = "State"
        Effect   = "Allow"
        Action   = ["dynamodb:GetItem", "dynamodb:PutItem"]
        Resource = "${local.arn.dynamodb}:table/${var.name}-state"
      },
      {
        Sid      = "Settings"
        Effect   = "Allow"
        Action   = ["ssm:GetParameter", "ssm:GetParametersByPath"]
        Resource = "${local.arn.ssm}:parameter/outrigger/${var.name}/*"
      },
      {
        Sid      = "SettingsInS3"
        Effect   = "Allow"
        Action   = "s3:GetObject"
        Resource = "arn:${local.partition}:s3:::${var.bucket}/outrigger/${var.name}/*"
      },
      # These actions cannot be limited to resources.
      {
        Sid    = "ReadGroups"
        Effect = "Allow"
        Action = [
          "autoscaling:DescribeAutoScalingGroups",
          "autoscaling:DescribeInstanceRefreshes",
          "autoscaling:DescribeLaunchConfigurations",
          "autoscaling:DescribeScalingActivities",
          "ec2:DescribeImages",
          "ec2:DescribeInstances",
          "ec2:DescribeInstanceStatus",
          "ec2:DescribeInstanceTypes",
          "ec2:DescribeLaunchTemplateVersions",
          "ec2:DescribeSpotPriceHistory",
          "ec2:GetInstanceTypesFromInstanceRequirements",
          "pricing:GetProducts",
        ]
        Resource = "*"
      },
      {
        Sid      = "FindImages"
        Effect   = "Allow"
        Action   = "ssm:GetParameters"
        Resource = "arn:${local.partition}:ssm:${local.region}::parameter/aws/service/*"
      },
    ],
    [for statement in [
      {
        Sid      = "ReadCluster"
        Effect   = "Allow"
        Action   = ["eks:DescribeCluster", "eks:DescribeNodegroup"]
        Resource = ["${local.arn.eks}:cluster/${var.cluster_name}", "${local.arn.eks}:nodegroup/${var.cluster_name}/*"]
      },
    ] : statement if local.is_eks],
    [for statement in [
      {
        Sid      = "ReadKubeconfig"
        Effect   = "Allow"
        Action   = "secretsmanager:GetSecretValue"
        Resource = one(var.kubeconfig_secret[*].arn)
      },
    ] : statement if !local.is_eks],
    [for statement in [
      {
        Sid      = "OtlpHeaders"
        Effect   = "Allow"
        Action   = "secretsmanager:GetSecretValue"
        Resource = one(var.otlp_headers_secret[*].arn)
      },
    ] : statement if var.otlp_headers_secret != null],
    [for statement in [
      {
        Sid       = "UseKey"
        Effect    = "Allow"
        Action    = ["kms:Decrypt", "kms:GenerateDataKey"]
        Resource  = local.kms_key_arn
        Condition = { StringEquals = { "kms:ViaService" = formatlist("%s.${local.region}.amazonaws.com", ["dynamodb", "s3", "secretsmanager", "sqs"]) } }
      },
    ] : statement if var.kms_key != null],
    [for statement in [
      {
        Effect   = "Allow"
        Action   = "sts:AssumeRole"
        Resource = "arn:${local.partition}:iam::*:role/outrigger/${var.name}/*"
      },
      {
        Effect   = "Allow"
        Action   = "secretsmanager:GetSecretValue"
        Resource = "${local.arn.secretsmanager}:secret:outrigger/${var.name}/*"
      },
    ] : statement if var.many_clusters],
    [for statement in [
      {
        Effect = "Allow"
        Action = [
          "ec2:AssignPrivateIpAddresses",
          "ec2:CreateNetworkInterface",
          "ec2:DeleteNetworkInterface",
          "ec2:DescribeNetworkInterfaces",
          "ec2:DescribeSubnets",
          "ec2:UnassignPrivateIpAddresses",
        ]
        Resource = "*"
      },
      # Those permissions are for the Lambda service. This key is present only in calls from the function's code.
      {
        Effect = "Deny"
        Action = [
          "ec2:AssignPrivateIpAddresses",
          "ec2:CreateNetworkInterface",
          "ec2:DeleteNetworkInterface",
          "ec2:UnassignPrivateIpAddresses",
        ]
        Resource  = "*"
        Condition = { Null = { "lambda:SourceFunctionArn" = "false" } }
      },
    ] : statement if var.vpc != null],
    [for statement in [
      {
        Sid    = "ReadNetwork"
        Effect = "Allow"
        Action = [
          "ec2:DescribeInstanceTypeOfferings",
          "ec2:DescribeLaunchTemplates",
          "ec2:DescribeRouteTables",
          "ec2:DescribeSecurityGroups",
          "ec2:DescribeSubnets",
        ]
        Resource = "*"
      },
      {
        Sid      = "CheckThatNodesCanJoin"
        Effect   = "Allow"
        Action   = ["eks:DescribeAccessEntry", "iam:GetInstanceProfile", "iam:ListAttachedRolePolicies", "iam:ListRolePolicies"]
        Resource = concat(["${local.arn.eks}:access-entry/${var.cluster_name}/*", "${local.iam_arn}:instance-profile/*"], local.own_node_role_arns)
      },
    ] : statement if var.node_pools],
    [for statement in [
      {
        Sid      = "CheckOtherNodeRoles"
        Effect   = "Allow"
        Action   = ["iam:ListAttachedRolePolicies", "iam:ListRolePolicies"]
        Resource = var.node_role_arns
      },
    ] : statement if length(var.node_role_arns) > 0],
  )

  act = concat(
    [
      {
        Effect = "Allow"
        Action = [
          "autoscaling:LaunchInstances",
          "autoscaling:SetDesiredCapacity",
          "autoscaling:SetInstanceProtection",
          "autoscaling:TerminateInstanceInAutoScalingGroup",
        ]
        Resource  = "${local.arn.autoscaling}:autoScalingGroup:*"
        Condition = { Null = { "aws:ResourceTag/k8s.io/cluster-autoscaler/${var.cluster_name}" = "false" } }
      },
      {
        Effect    = "Allow"
        Action    = "ec2:CreateFleet"
        Resource  = "arn:${local.partition}:ec2:${local.region}:*:*"
        Condition = { Bool = { "aws:ViaAWSService" = "true" } }
      },
    ],
    [for statement in [
      # A fleet runs its instances with the caller's permissions. It cannot tag their Spot requests.
      {
        Sid    = "LaunchWith"
        Effect = "Allow"
        Action = ["ec2:CreateFleet", "ec2:RunInstances"]
        Resource = [
          "arn:${local.partition}:ec2:${local.region}:*:image/*",
          "arn:${local.partition}:ec2:${local.region}:*:snapshot/*",
          "arn:${local.partition}:ec2:${local.region}:*:security-group/*",
          "arn:${local.partition}:ec2:${local.region}:*:subnet/*",
          "${local.arn.ec2}:spot-instances-request/*",
        ]
      },
      {
        Sid       = "LaunchFromOwnTemplates"
        Effect    = "Allow"
        Action    = ["ec2:CreateFleet", "ec2:RunInstances"]
        Resource  = "${local.arn.ec2}:launch-template/*"
        Condition = { StringEquals = { "aws:ResourceTag/outrigger.dev/cluster" = var.cluster_name } }
      },
      {
        Sid    = "LaunchTagged"
        Effect = "Allow"
        Action = ["ec2:CreateFleet", "ec2:RunInstances"]
        Resource = [
          "${local.arn.ec2}:fleet/*",
          "${local.arn.ec2}:instance/*",
          "${local.arn.ec2}:volume/*",
          "arn:${local.partition}:ec2:${local.region}:*:network-interface/*",
        ]
        Condition = { StringEquals = { "aws:RequestTag/outrigger.dev/cluster" = var.cluster_name } }
      },
      {
        Sid       = "CreateTaggedTemplates"
        Effect    = "Allow"
        Action    = "ec2:CreateLaunchTemplate"
        Resource  = "${local.arn.ec2}:launch-template/*"
        Condition = { StringEquals = { "aws:RequestTag/outrigger.dev/cluster" = var.cluster_name } }
      },
      # An open grant would let it claim any instance, and then terminate it.
      {
        Sid      = "TagOnlyAtCreation"
        Effect   = "Allow"
        Action   = "ec2:CreateTags"
        Resource = "arn:${local.partition}:ec2:${local.region}:*:*"
        Condition = {
          StringEquals = {
            "aws:RequestTag/outrigger.dev/cluster" = var.cluster_name
            "ec2:CreateAction"                     = ["CreateFleet", "CreateLaunchTemplate", "RunInstances"]
          }
        }
      },
      {
        Sid       = "TerminateOwnInstances"
        Effect    = "Allow"
        Action    = "ec2:TerminateInstances"
        Resource  = "${local.arn.ec2}:instance/*"
        Condition = { StringEquals = { "aws:ResourceTag/outrigger.dev/cluster" = var.cluster_name } }
      },
      {
        Sid       = "PassNodeRoles"
        Effect    = "Allow"
        Action    = "iam:PassRole"
        Resource  = concat(local.own_node_role_arns, var.node_role_arns)
        Condition = { StringEquals = { "iam:PassedToService" = ["ec2.amazonaws.com", "ec2.amazonaws.com.cn"] } }
      },
    ] : statement if var.node_pools],
  )

  policies = merge(
    { observe = jsonencode({ Version = "2012-10-17", Statement = local.observe }) },
    local.acts ? { act = jsonencode({ Version = "2012-10-17", Statement = local.act }) } : {},
  )
}
