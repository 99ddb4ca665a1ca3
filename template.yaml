AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Outrigger, a Kubernetes node autoscaler that runs as a scheduled function.

Metadata:
  # cfn-lint holds FunctionRoleArn's empty default against the pattern of a role, although a condition leaves it unused.
  cfn-lint: {config: {ignore_checks: [E3031]}}
  AWS::CloudFormation::Interface:
    ParameterGroups:
      - Label: {default: Cluster}
        Parameters: [ClusterName, Mode, Configuration, ConfigurationBucket]
      - Label: {default: Node pools}
        Parameters: [NodePools, NodeRoleArns]
      - Label: {default: Access}
        Parameters: [CreateAccessEntry, KubeconfigSecretArn, ManyClusters]
      - Label: {default: Private API endpoint}
        Parameters: [SubnetIds, VpcId, ClusterSecurityGroupId]
      - Label: {default: Security}
        Parameters: [PermissionsBoundaryArn, FunctionRoleArn, SchedulerRoleArn, NodeInstanceProfileName, KmsKeyArn]
      - Label: {default: Operation}
        Parameters: [InterruptionEvents, AlarmTopicArn, MaxFailingMinutes, OtlpHeadersSecretArn, MemorySize, SnapStart, LogRetentionDays]

Parameters:
  ClusterName:
    Type: String
    AllowedPattern: "[0-9A-Za-z][0-9A-Za-z_-]{0,99}"
    Description: The EKS cluster's name. With KubeconfigSecretArn, any name that identifies the cluster.
  Mode:
    Type: String
    Default: observe
    AllowedValues: [observe, act]
    Description: With observe, the function logs what it would do and has no permission to do it.
  Configuration:
    Type: String
    Default: "{}"
    MinLength: 1
    MaxLength: 4096
    Description: Settings as YAML or JSON, or the s3:// address of a larger file. By default, the groups that are tagged for Cluster Autoscaler are managed.
  ConfigurationBucket:
    Type: String
    Default: ""
    AllowedPattern: "([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])?"
    Description: For configurations in S3, the name of a bucket in this region. The function may read its objects under outrigger/STACK/.
  NodePools:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Allows nodePools in the configuration. Makes a role for their nodes, and with act lets Outrigger launch and terminate their instances.
  NodeRoleArns:
    Type: CommaDelimitedList
    Default: ""
    Description: The roles of the instance profiles that node pools name themselves, which Outrigger may then give to instances.
  CreateAccessEntry:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: Lets the function's role into the EKS cluster. For an aws-auth cluster, say false and use the MapRoles output.
  KubeconfigSecretArn:
    Type: String
    Default: ""
    AllowedPattern: "(arn:[a-z-]+:secretsmanager:.+-[0-9A-Za-z]{6})?"
    Description: For a cluster that is not EKS, the complete ARN of a secret that holds its kubeconfig.
  ManyClusters:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Lets the function assume the roles and read the secrets of further clusters.
  SubnetIds:
    Type: CommaDelimitedList
    Default: ""
    Description: Private subnets that reach the API server, and AWS through NAT or endpoints. Empty for a public endpoint.
  VpcId:
    Type: String
    Default: ""
    Description: The VPC of those subnets.
  ClusterSecurityGroupId:
    Type: String
    Default: ""
    Description: The API server's security group, which is opened to the function on port 443.
  PermissionsBoundaryArn:
    Type: String
    Default: ""
    AllowedPattern: "(arn:[a-z-]+:iam::.+:policy/.+)?"
    Description: The permissions boundary of every role that the stack makes.
  FunctionRoleArn:
    Type: String
    Default: ""
    AllowedPattern: "(arn:[a-z-]+:iam::[0-9]{12}:role/.+)?"
    Description: A role of your own for the functions. The stack then makes none, and grants it nothing.
  SchedulerRoleArn:
    Type: String
    Default: ""
    AllowedPattern: "(arn:[a-z-]+:iam::[0-9]{12}:role/.+)?"
    Description: A role of your own, with which EventBridge Scheduler may invoke the function's alias live.
  NodeInstanceProfileName:
    Type: String
    Default: ""
    AllowedPattern: "[0-9A-Za-z_+=,.@-]{0,128}"
    Description: An instance profile of your own for the nodes of node pools. List its role in NodeRoleArns, and give it an access entry.
  KmsKeyArn:
    Type: String
    Default: ""
    AllowedPattern: "(arn:[a-z-]+:kms:.+:key/.+)?"
    Description: A customer managed key for the table, the queues, the logs and the functions. Its policy must admit CloudWatch Logs and EventBridge.
  OtlpHeadersSecretArn:
    Type: String
    Default: ""
    AllowedPattern: "(arn:[a-z-]+:secretsmanager:.+-[0-9A-Za-z]{6})?"
    Description: The complete ARN of a secret that holds the headers for the configuration's otlpEndpoint, as name=value,name=value.
  InterruptionEvents:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: Invokes the function at once for Spot warnings, scheduled maintenance and stopped instances in this account and region.
  AlarmTopicArn:
    Type: String
    Default: ""
    AllowedPattern: "(arn:[a-z-]+:sns:.+)?"
    Description: The SNS topic that alarms notify.
  MaxFailingMinutes:
    Type: Number
    Default: 15
    MinValue: 3
    MaxValue: 1440
    Description: Cluster Autoscaler's maxFailingTime. An alarm fires after this long without a successful scan.
  MemorySize:
    Type: Number
    Default: 1024
    MinValue: 512
    MaxValue: 10240
    Description: The function's memory in MB, which also sets its share of a processor.
  SnapStart:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: Starts the function from a snapshot. Say false in a region that lacks SnapStart.
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653]
    Description: How long logs are kept.

Rules:
  SubnetsNeedTheirVpc:
    RuleCondition: !Not [!EachMemberEquals [!Ref SubnetIds, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref VpcId, ""]]
        AssertDescription: SubnetIds needs VpcId.
  NetworkNeedsSubnets:
    RuleCondition: !EachMemberEquals [!Ref SubnetIds, ""]
    Assertions:
      - Assert: !And [!Equals [!Ref VpcId, ""], !Equals [!Ref ClusterSecurityGroupId, ""]]
        AssertDescription: VpcId and ClusterSecurityGroupId need SubnetIds.
  NodeRolesNeedNodePools:
    RuleCondition: !Equals [!Ref NodePools, "false"]
    Assertions:
      - Assert: !EachMemberEquals [!Ref NodeRoleArns, ""]
        AssertDescription: NodeRoleArns needs NodePools=true.
  OwnProfileNeedsItsRole:
    RuleCondition: !Not [!Equals [!Ref NodeInstanceProfileName, ""]]
    Assertions:
      - Assert: !Not [!EachMemberEquals [!Ref NodeRoleArns, ""]]
        AssertDescription: NodeInstanceProfileName needs the profile's role in NodeRoleArns.
  NodePoolsNeedEks:
    RuleCondition: !Equals [!Ref NodePools, "true"]
    Assertions:
      - Assert: !Equals [!Ref KubeconfigSecretArn, ""]
        AssertDescription: NodePools needs an EKS cluster, which is reached without KubeconfigSecretArn.

Conditions:
  Acts: !Equals [!Ref Mode, act]
  IsEks: !Equals [!Ref KubeconfigSecretArn, ""]
  HasAccessEntry: !And [!Condition IsEks, !Equals [!Ref CreateAccessEntry, "true"]]
  HasManyClusters: !Equals [!Ref ManyClusters, "true"]
  HasConfigurationBucket: !Not [!Equals [!Ref ConfigurationBucket, ""]]
  ReceivesInterruptions: !Equals [!Ref InterruptionEvents, "true"]
  UsesSnapStart: !Equals [!Ref SnapStart, "true"]
  InVpc: !Not [!Equals [!Ref VpcId, ""]]
  OpensApiServer: !And [!Condition InVpc, !Not [!Equals [!Ref ClusterSecurityGroupId, ""]]]
  Notifies: !Not [!Equals [!Ref AlarmTopicArn, ""]]
  HasNodePools: !Equals [!Ref NodePools, "true"]
  HasNodeRoles: !Not [!Equals [!Join ["", !Ref NodeRoleArns], ""]]
  HasBoundary: !Not [!Equals [!Ref PermissionsBoundaryArn, ""]]
  HasKey: !Not [!Equals [!Ref KmsKeyArn, ""]]
  HasOtlpSecret: !Not [!Equals [!Ref OtlpHeadersSecretArn, ""]]
  MakesRole: !Equals [!Ref FunctionRoleArn, ""]
  MakesSchedulerRole: !Equals [!Ref SchedulerRoleArn, ""]
  MakesNodeRole: !And [!Condition HasNodePools, !Equals [!Ref NodeInstanceProfileName, ""]]
  HasNodeAccessEntry: !And [!Condition MakesNodeRole, !Condition HasAccessEntry]
  GrantsResizes: !And [!Condition MakesRole, !Condition Acts]
  GrantsPoolReads: !And [!Condition MakesRole, !Condition HasNodePools]
  GrantsLaunches: !And [!Condition GrantsPoolReads, !Condition Acts]

Resources:
  Function:
    Type: AWS::Serverless::Function
    Properties:
      FunctionName: !Ref AWS::StackName
      Description: Outrigger
      CodeUri: function-aws/target/outrigger-lambda.zip
      Handler: dev.outrigger.function.aws.Handler
      Runtime: java25
      Architectures: [arm64]
      MemorySize: !Ref MemorySize
      Timeout: 120
      Role: !If [MakesRole, !GetAtt Role.Arn, !Ref FunctionRoleArn]
      KmsKeyArn: !If [HasKey, !Ref KmsKeyArn, !Ref AWS::NoValue]
      SnapStart:
        ApplyOn: !If [UsesSnapStart, PublishedVersions, None]
      AutoPublishAlias: live
      AutoPublishAliasAllProperties: true
      # SAM does not see a changed parameter, but a version whose description changes is published anew.
      VersionDescription: !Ref FunctionDigest
      LoggingConfig:
        LogGroup: !Ref Logs
      # Only values that are fixed for the life of the stack. The rest are in Parameter Store.
      Environment:
        Variables:
          OUTRIGGER_STACK: !Ref AWS::StackName
          OUTRIGGER_TABLE: !Ref Table
          OUTRIGGER_QUEUE_URL: !Ref Ticks
          OUTRIGGER_INTERRUPTIONS_URL: !Ref Interruptions
          POWERTOOLS_SERVICE_NAME: outrigger
          AWS_EMF_ENVIRONMENT: Lambda
          JAVA_TOOL_OPTIONS: -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
      VpcConfig: !If
        - InVpc
        - SubnetIds: !Ref SubnetIds
          SecurityGroupIds: [!Ref SecurityGroup]
        - !Ref AWS::NoValue
      # No retries: the next minute's invocation replaces a failed one.
      EventInvokeConfig:
        MaximumRetryAttempts: 0
        MaximumEventAgeInSeconds: 60
      Events:
        Minute:
          Type: ScheduleV2
          Properties:
            ScheduleExpression: rate(1 minute)
            Input: '{"schedule": true}'
            OmitName: true
            RoleArn: !If [MakesSchedulerRole, !GetAtt SchedulerRole.Arn, !Ref SchedulerRoleArn]
            RetryPolicy:
              MaximumRetryAttempts: 0
              MaximumEventAgeInSeconds: 60
        Tick:
          Type: SQS
          Properties:
            Queue: !GetAtt Ticks.Arn
            # In a batch, a slow cluster would hold up the others.
            BatchSize: 1
        Interruption:
          Type: SQS
          Properties:
            Queue: !GetAtt Interruptions.Arn
            Enabled: !If [ReceivesInterruptions, true, false]
            # The most that needs no batching window.
            BatchSize: 10
            FunctionResponseTypes: [ReportBatchItemFailures]

  # Serves the custom resources. It stays outside the VPC, from which CloudFormation's S3 bucket may be out of reach.
  DeploymentHook:
    Type: AWS::Serverless::Function
    Metadata:
      # SnapStart would be billed all month for a few invocations.
      cfn-lint: {config: {ignore_checks: [I2530]}}
    Properties:
      Description: Checks Outrigger's deployments
      CodeUri: function-aws/target/outrigger-lambda.zip
      Handler: dev.outrigger.function.aws.DeploymentHook
      Runtime: java25
      Architectures: [arm64]
      MemorySize: 1024
      Timeout: 300
      Role: !If [MakesRole, !GetAtt Role.Arn, !Ref FunctionRoleArn]
      KmsKeyArn: !If [HasKey, !Ref KmsKeyArn, !Ref AWS::NoValue]
      LoggingConfig:
        LogGroup: !Ref Logs
      Environment:
        Variables:
          OUTRIGGER_TABLE: !Ref Table

  # Its ID is a digest of the parameters that are part of a version of the function.
  FunctionDigest:
    Type: Custom::Digest
    Properties:
      ServiceToken: !GetAtt DeploymentHook.Arn
      ServiceTimeout: 360
      Text: !Join [" ", [!Ref MemorySize, !Ref SnapStart, !Ref FunctionRoleArn, !Ref KmsKeyArn, !Ref VpcId, !Join [" ", !Ref SubnetIds]]]

  SchedulerRole:
    Type: AWS::IAM::Role
    Condition: MakesSchedulerRole
    Properties:
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundaryArn, !Ref AWS::NoValue]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: scheduler.amazonaws.com}
            Action: sts:AssumeRole
            Condition:
              StringEquals: {aws:SourceAccount: !Ref AWS::AccountId}
      Policies:
        - PolicyName: invoke
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: lambda:InvokeFunction
                Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}:live

  Ticks:
    Type: AWS::SQS::Queue
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      SqsManagedSseEnabled: !If [HasKey, false, true]
      KmsMasterKeyId: !If [HasKey, !Ref KmsKeyArn, !Ref AWS::NoValue]
      # A message expires before it could be delivered a second time.
      MessageRetentionPeriod: 180
      VisibilityTimeout: 720

  # It exists even without the rules, because the function's environment is fixed for the life of the stack.
  Interruptions:
    Type: AWS::SQS::Queue
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      SqsManagedSseEnabled: !If [HasKey, false, true]
      KmsMasterKeyId: !If [HasKey, !Ref KmsKeyArn, !Ref AWS::NoValue]
      # After an hour only maintenance is still ahead, and scans look that up too.
      MessageRetentionPeriod: 3600
      # Lambda allows no less than the function's timeout. The function shortens it for each message.
      VisibilityTimeout: 120

  InterruptionsPolicy:
    Type: AWS::SQS::QueuePolicy
    Condition: ReceivesInterruptions
    Properties:
      Queues: [!Ref Interruptions]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: OwnRules
            Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: sqs:SendMessage
            Resource: !GetAtt Interruptions.Arn
            Condition:
              ArnEquals:
                aws:SourceArn: [!GetAtt WarningRule.Arn, !GetAtt StateChangeRule.Arn, !GetAtt MaintenanceRule.Arn]

  # The events name no cluster and no tag, so each rule matches every instance of the account and region.
  WarningRule:
    Type: AWS::Events::Rule
    Condition: ReceivesInterruptions
    Properties:
      Description: Tells Outrigger of instances that EC2 will reclaim, or is likely to
      EventPattern:
        source: [aws.ec2]
        detail-type:
          - EC2 Spot Instance Interruption Warning
          - EC2 Capacity Reservation Instance Interruption Warning
          - EC2 Instance Rebalance Recommendation
      Targets: [{Id: queue, Arn: !GetAtt Interruptions.Arn}]

  StateChangeRule:
    Type: AWS::Events::Rule
    Condition: ReceivesInterruptions
    Properties:
      Description: Tells Outrigger of instances that stop or terminate
      EventPattern:
        source: [aws.ec2]
        detail-type: [EC2 Instance State-change Notification]
        detail:
          state: [stopping, stopped, shutting-down, terminated]
      Targets: [{Id: queue, Arn: !GetAtt Interruptions.Arn}]

  MaintenanceRule:
    Type: AWS::Events::Rule
    Condition: ReceivesInterruptions
    Properties:
      Description: Tells Outrigger of maintenance that is scheduled for instances
      EventPattern:
        source: [aws.health]
        detail-type: [AWS Health Event]
        detail:
          service: [EC2]
          eventTypeCategory: [scheduledChange]
      Targets: [{Id: queue, Arn: !GetAtt Interruptions.Arn}]

  # The state, the history and the logs outlive the stack.
  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      SSESpecification: !If [HasKey, {SSEEnabled: true, SSEType: KMS, KMSMasterKeyId: !Ref KmsKeyArn}, !Ref AWS::NoValue]
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions: [{AttributeName: cluster, AttributeType: S}]
      KeySchema: [{AttributeName: cluster, KeyType: HASH}]
      # Only the pages of the history have this attribute.
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}

  Logs:
    Type: AWS::Logs::LogGroup
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      KmsKeyId: !If [HasKey, !Ref KmsKeyArn, !Ref AWS::NoValue]
      LogGroupName: !Sub /outrigger/${AWS::StackName}
      RetentionInDays: !Ref LogRetentionDays

  # An invalid configuration fails the deployment here, before it or the mode is stored.
  ValidConfiguration:
    Type: Custom::ValidConfiguration
    Properties:
      ServiceToken: !GetAtt DeploymentHook.Arn
      ServiceTimeout: 360
      ClusterName: !Ref ClusterName
      Mode: !Ref Mode
      Configuration: !Ref Configuration
      NodePools: !Ref NodePools

  # On a switch from act to observe, waits for the function to remove its taints while it still has the permission.
  MarksUndone:
    Type: Custom::MarksUndone
    DependsOn: ClusterParameter
    Properties:
      ServiceToken: !GetAtt DeploymentHook.Arn
      ServiceTimeout: 360
      ClusterName: !Ref ClusterName
      Mode: !Ref Mode

  ClusterParameter:
    Type: AWS::SSM::Parameter
    DependsOn: ConfigurationParameter
    Properties:
      Name: !Sub /outrigger/${AWS::StackName}/clusters/${ClusterName}
      Type: String
      Value: !Sub
        - '{"mode": "${Mode}", "${Key}": "${Value}"${Otlp}}'
        - Key: !If [HasNodePools, instanceProfile, kubeconfigSecret]
          Value: !If [MakesNodeRole, !Ref NodeInstanceProfile, !Sub "${NodeInstanceProfileName}${KubeconfigSecretArn}"]
          Otlp: !If [HasOtlpSecret, !Sub ', "otlpHeadersSecret": "${OtlpHeadersSecretArn}"', ""]

  ConfigurationParameter:
    Type: AWS::SSM::Parameter
    DependsOn: ValidConfiguration
    Properties:
      Name: !Sub /outrigger/${AWS::StackName}/configuration/${ClusterName}
      Type: String
      Value: !Ref Configuration

  Role:
    Type: AWS::IAM::Role
    Condition: MakesRole
    Properties:
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundaryArn, !Ref AWS::NoValue]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: lambda.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: observe
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: Logs
                Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt Logs.Arn
              - Sid: Ticks
                Effect: Allow
                Action: [sqs:SendMessage, sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
                Resource: !GetAtt Ticks.Arn
              - Sid: Interruptions
                Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:ChangeMessageVisibility, sqs:DeleteMessage, sqs:GetQueueAttributes]
                Resource: !GetAtt Interruptions.Arn
              - Sid: State
                Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:PutItem]
                Resource: !GetAtt Table.Arn
              - Sid: Settings
                Effect: Allow
                Action: [ssm:GetParameter, ssm:GetParametersByPath]
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/outrigger/${AWS::StackName}/*
              - !If
                - HasConfigurationBucket
                - Sid: SettingsInS3
                  Effect: Allow
                  Action: s3:GetObject
                  Resource: !Sub arn:${AWS::Partition}:s3:::${ConfigurationBucket}/outrigger/${AWS::StackName}/*
                - !Ref AWS::NoValue
              - !If
                - HasOtlpSecret
                - Sid: OtlpHeaders
                  Effect: Allow
                  Action: secretsmanager:GetSecretValue
                  Resource: !Ref OtlpHeadersSecretArn
                - !Ref AWS::NoValue
              - !If
                - HasKey
                - Sid: UseKey
                  Effect: Allow
                  Action: [kms:Decrypt, kms:GenerateDataKey]
                  Resource: !Ref KmsKeyArn
                  Condition:
                    StringEquals:
                      kms:ViaService:
                        - !Sub dynamodb.${AWS::Region}.amazonaws.com
                        - !Sub s3.${AWS::Region}.amazonaws.com
                        - !Sub secretsmanager.${AWS::Region}.amazonaws.com
                        - !Sub sqs.${AWS::Region}.amazonaws.com
                - !Ref AWS::NoValue
              # These actions cannot be limited to resources.
              - Sid: ReadGroups
                Effect: Allow
                Action:
                  - autoscaling:DescribeAutoScalingGroups
                  - autoscaling:DescribeInstanceRefreshes
                  - autoscaling:DescribeLaunchConfigurations
                  - autoscaling:DescribeScalingActivities
                  - ec2:DescribeImages
                  - ec2:DescribeInstances
                  - ec2:DescribeInstanceStatus
                  - ec2:DescribeInstanceTypes
                  - ec2:DescribeLaunchTemplateVersions
                  - ec2:DescribeSpotPriceHistory
                  - ec2:GetInstanceTypesFromInstanceRequirements
                  - pricing:GetProducts
                Resource: "*"
              # AWS's public parameters, which name the images of node pools and of some launch templates.
              - Sid: FindImages
                Effect: Allow
                Action: ssm:GetParameters
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}::parameter/aws/service/*
              - !If
                - IsEks
                - Sid: ReadCluster
                  Effect: Allow
                  Action: [eks:DescribeCluster, eks:DescribeNodegroup]
                  Resource:
                    - !Sub arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:cluster/${ClusterName}
                    - !Sub arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:nodegroup/${ClusterName}/*
                - Sid: ReadKubeconfig
                  Effect: Allow
                  Action: secretsmanager:GetSecretValue
                  Resource: !Ref KubeconfigSecretArn
        - !If
          - HasManyClusters
          - PolicyName: further-clusters
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Effect: Allow
                  Action: sts:AssumeRole
                  Resource: !Sub arn:${AWS::Partition}:iam::*:role/outrigger/${AWS::StackName}/*
                - Effect: Allow
                  Action: secretsmanager:GetSecretValue
                  Resource: !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:outrigger/${AWS::StackName}/*
          - !Ref AWS::NoValue
        - !If
          - InVpc
          - PolicyName: join-vpc
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Effect: Allow
                  Action:
                    - ec2:AssignPrivateIpAddresses
                    - ec2:CreateNetworkInterface
                    - ec2:DeleteNetworkInterface
                    - ec2:DescribeNetworkInterfaces
                    - ec2:DescribeSubnets
                    - ec2:UnassignPrivateIpAddresses
                  Resource: "*"
                # The network interface permissions are for the Lambda service. This key is present only in calls from
                # the function's code.
                - Effect: Deny
                  Action:
                    - ec2:AssignPrivateIpAddresses
                    - ec2:CreateNetworkInterface
                    - ec2:DeleteNetworkInterface
                    - ec2:UnassignPrivateIpAddresses
                  Resource: "*"
                  Condition:
                    "Null": {lambda:SourceFunctionArn: "false"}
          - !Ref AWS::NoValue

  # The write permissions for groups. The document is a string because the cluster's name is part of a condition key.
  ActPolicy:
    Type: AWS::IAM::ManagedPolicy
    Condition: GrantsResizes
    Properties:
      Roles: [!Ref Role]
      PolicyDocument: !Sub |
        {
          "Version": "2012-10-17",
          "Statement": [{
            "Effect": "Allow",
            "Action": [
              "autoscaling:LaunchInstances",
              "autoscaling:SetDesiredCapacity",
              "autoscaling:SetInstanceProtection",
              "autoscaling:TerminateInstanceInAutoScalingGroup"
            ],
            "Resource": "arn:${AWS::Partition}:autoscaling:${AWS::Region}:${AWS::AccountId}:autoScalingGroup:*",
            "Condition": {"Null": {"aws:ResourceTag/k8s.io/cluster-autoscaler/${ClusterName}": "false"}}
          }, {
            "Effect": "Allow",
            "Action": "ec2:CreateFleet",
            "Resource": "arn:${AWS::Partition}:ec2:${AWS::Region}:*:*",
            "Condition": {"Bool": {"aws:ViaAWSService": "true"}}
          }]
        }

  # The nodes' role, profile and access entry outlive the stack, because running nodes would stop working without them.
  NodeRole:
    Type: AWS::IAM::Role
    Condition: MakesNodeRole
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundaryArn, !Ref AWS::NoValue]
      Description: !Sub The nodes that Outrigger launches for ${ClusterName}
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: !Sub "ec2.${AWS::URLSuffix}"}
            Action: sts:AssumeRole
      ManagedPolicyArns:
        - !Sub arn:${AWS::Partition}:iam::aws:policy/AmazonEKSWorkerNodePolicy
        - !Sub arn:${AWS::Partition}:iam::aws:policy/AmazonEC2ContainerRegistryPullOnly
        - !Sub arn:${AWS::Partition}:iam::aws:policy/AmazonEKS_CNI_Policy
      Policies:
        # The CNI's managed policy covers only IPv4.
        - PolicyName: cni-ipv6
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ec2:AssignIpv6Addresses
                Resource: !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:network-interface/*

  NodeInstanceProfile:
    Type: AWS::IAM::InstanceProfile
    Condition: MakesNodeRole
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Roles: [!Ref NodeRole]

  NodeAccessEntry:
    Type: AWS::EKS::AccessEntry
    Condition: HasNodeAccessEntry
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      ClusterName: !Ref ClusterName
      PrincipalArn: !GetAtt NodeRole.Arn
      Type: EC2_LINUX

  PoolObservePolicy:
    Type: AWS::IAM::ManagedPolicy
    Condition: GrantsPoolReads
    Properties:
      Roles: [!Ref Role]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          # These actions cannot be limited to resources.
          - Sid: ReadNetwork
            Effect: Allow
            Action:
              - ec2:DescribeInstanceTypeOfferings
              - ec2:DescribeLaunchTemplates
              - ec2:DescribeRouteTables
              - ec2:DescribeSecurityGroups
              - ec2:DescribeSubnets
            Resource: "*"
          - Sid: CheckThatNodesCanJoin
            Effect: Allow
            Action: [eks:DescribeAccessEntry, iam:GetInstanceProfile, iam:ListAttachedRolePolicies, iam:ListRolePolicies]
            Resource:
              - !Sub arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:access-entry/${ClusterName}/*
              - !Sub arn:${AWS::Partition}:iam::${AWS::AccountId}:instance-profile/*
              - !If [MakesNodeRole, !GetAtt NodeRole.Arn, !Ref AWS::NoValue]
          - !If
            - HasNodeRoles
            - Sid: CheckOtherNodeRoles
              Effect: Allow
              Action: [iam:ListAttachedRolePolicies, iam:ListRolePolicies]
              Resource: !Ref NodeRoleArns
            - !Ref AWS::NoValue

  # All that is created must have the cluster's tag, and only what has it can be terminated.
  PoolActPolicy:
    Type: AWS::IAM::ManagedPolicy
    Condition: GrantsLaunches
    Properties:
      Roles: [!Ref Role]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          # A fleet runs its instances with the caller's permissions. It cannot tag their Spot requests.
          - Sid: LaunchWith
            Effect: Allow
            Action: [ec2:CreateFleet, ec2:RunInstances]
            Resource:
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:*:image/*
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:*:snapshot/*
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:*:security-group/*
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:*:subnet/*
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:spot-instances-request/*
          - Sid: LaunchFromOwnTemplates
            Effect: Allow
            Action: [ec2:CreateFleet, ec2:RunInstances]
            Resource: !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:launch-template/*
            Condition:
              StringEquals: {aws:ResourceTag/outrigger.dev/cluster: !Ref ClusterName}
          - Sid: LaunchTagged
            Effect: Allow
            Action: [ec2:CreateFleet, ec2:RunInstances]
            Resource:
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:fleet/*
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:instance/*
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:volume/*
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:*:network-interface/*
            Condition:
              StringEquals: {aws:RequestTag/outrigger.dev/cluster: !Ref ClusterName}
          - Sid: CreateTaggedTemplates
            Effect: Allow
            Action: ec2:CreateLaunchTemplate
            Resource: !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:launch-template/*
            Condition:
              StringEquals: {aws:RequestTag/outrigger.dev/cluster: !Ref ClusterName}
          # An open grant would let it claim any instance, and then terminate it.
          - Sid: TagOnlyAtCreation
            Effect: Allow
            Action: ec2:CreateTags
            Resource: !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:*:*
            Condition:
              StringEquals:
                aws:RequestTag/outrigger.dev/cluster: !Ref ClusterName
                ec2:CreateAction: [CreateFleet, CreateLaunchTemplate, RunInstances]
          - Sid: TerminateOwnInstances
            Effect: Allow
            Action: ec2:TerminateInstances
            Resource: !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:instance/*
            Condition:
              StringEquals: {aws:ResourceTag/outrigger.dev/cluster: !Ref ClusterName}
          - !If
            - MakesNodeRole
            - Sid: PassNodeRole
              Effect: Allow
              Action: iam:PassRole
              Resource: !GetAtt NodeRole.Arn
              Condition:
                StringEquals: {iam:PassedToService: [ec2.amazonaws.com, ec2.amazonaws.com.cn]}
            - !Ref AWS::NoValue
          - !If
            - HasNodeRoles
            - Sid: PassOtherNodeRoles
              Effect: Allow
              Action: iam:PassRole
              Resource: !Ref NodeRoleArns
              Condition:
                StringEquals: {iam:PassedToService: [ec2.amazonaws.com, ec2.amazonaws.com.cn]}
            - !Ref AWS::NoValue

  AccessEntry:
    Type: AWS::EKS::AccessEntry
    Condition: HasAccessEntry
    DependsOn: MarksUndone
    Properties:
      ClusterName: !Ref ClusterName
      PrincipalArn: !If [MakesRole, !GetAtt Role.Arn, !Ref FunctionRoleArn]
      Type: STANDARD
      KubernetesGroups: [!If [Acts, outrigger, outrigger-observer]]

  SecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Condition: InVpc
    Properties:
      GroupDescription: The Outrigger function, which accepts no connections
      VpcId: !Ref VpcId

  ApiServerIngress:
    Type: AWS::EC2::SecurityGroupIngress
    Condition: OpensApiServer
    Properties:
      Description: From the Outrigger function
      GroupId: !Ref ClusterSecurityGroupId
      SourceSecurityGroupId: !Ref SecurityGroup
      IpProtocol: tcp
      FromPort: 443
      ToPort: 443

  NoScanAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub 'No scan of ${ClusterName} has succeeded for ${MaxFailingMinutes} minutes. Invoke the function with {"doctor": true}.'
      Namespace: !Sub Outrigger/${AWS::StackName}
      MetricName: ScanSucceeded
      Dimensions: [{Name: Cluster, Value: !Ref ClusterName}]
      Statistic: Maximum
      Period: 60
      EvaluationPeriods: !Ref MaxFailingMinutes
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      TreatMissingData: breaching
      AlarmActions: !If [Notifies, [!Ref AlarmTopicArn], []]
      OKActions: !If [Notifies, [!Ref AlarmTopicArn], []]

  PendingPodsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub 'Pods of ${ClusterName} have been pending for over 15 minutes. Invoke the function with {"dryRun": true} for the reasons.'
      Namespace: !Sub Outrigger/${AWS::StackName}
      MetricName: LongestPending
      Dimensions: [{Name: Cluster, Value: !Ref ClusterName}]
      Statistic: Minimum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 900
      TreatMissingData: notBreaching
      AlarmActions: !If [Notifies, [!Ref AlarmTopicArn], []]
      OKActions: !If [Notifies, [!Ref AlarmTopicArn], []]

  FailingGroupsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub 'A node group of ${ClusterName} keeps failing. Invoke the function with {"dryRun": true} for the cloud''s message.'
      Namespace: !Sub Outrigger/${AWS::StackName}
      MetricName: FailingGroups
      Dimensions: [{Name: Cluster, Value: !Ref ClusterName}]
      Statistic: Minimum
      Period: 300
      EvaluationPeriods: 2
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [Notifies, [!Ref AlarmTopicArn], []]
      OKActions: !If [Notifies, [!Ref AlarmTopicArn], []]

  BadConfigurationAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub 'The stored configuration of ${ClusterName} is invalid or cannot be read. Invoke the function with {"doctor": true}.'
      Namespace: !Sub Outrigger/${AWS::StackName}
      MetricName: BadConfiguration
      Dimensions: [{Name: Cluster, Value: !Ref ClusterName}]
      Statistic: Minimum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [Notifies, [!Ref AlarmTopicArn], []]
      OKActions: !If [Notifies, [!Ref AlarmTopicArn], []]

  HaltedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub Scaling of ${ClusterName} is paused, has no group, or is halted by another autoscaler, an outage, a wrong cluster or an incomplete read. The log says which, and what to do.
      Namespace: !Sub Outrigger/${AWS::StackName}
      MetricName: Halted
      Dimensions: [{Name: Cluster, Value: !Ref ClusterName}]
      Statistic: Minimum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [Notifies, [!Ref AlarmTopicArn], []]
      OKActions: !If [Notifies, [!Ref AlarmTopicArn], []]

  # Each search finds the metric of every cluster that the stack serves.
  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      DashboardName: !Sub ${AWS::StackName}-${AWS::Region}
      DashboardBody: !Sub
        - |
          {"widgets": [
            {"type": "alarm", "width": 24, "height": 2, "properties": {"alarms": [
              "${NoScanAlarm.Arn}", "${PendingPodsAlarm.Arn}", "${FailingGroupsAlarm.Arn}", "${HaltedAlarm.Arn}",
              "${BadConfigurationAlarm.Arn}"]}},
            {"type": "metric", "width": 8, "properties": {"title": "Nodes", "region": "${AWS::Region}", "metrics": [
              [{"expression": "${Find}\"Nodes\"', 'Maximum')"}]]}},
            {"type": "metric", "width": 8, "properties": {"title": "Pending pods", "region": "${AWS::Region}", "metrics": [
              [{"expression": "${Find}\"PendingPods\"', 'Maximum')"}]]}},
            {"type": "metric", "width": 8, "properties": {"title": "Unneeded, due and blocked nodes", "region": "${AWS::Region}", "metrics": [
              [{"expression": "${Find}\"UnneededNodes\"', 'Maximum')"}],
              [{"expression": "${Find}\"DueNodes\"', 'Maximum')"}],
              [{"expression": "${Find}\"BlockedNodes\"', 'Maximum')"}]]}},
            {"type": "metric", "width": 6, "properties": {"title": "Nodes requested or terminated", "region": "${AWS::Region}", "metrics": [
              [{"expression": "${Find}\"Actions\"', 'Sum')"}]]}},
            {"type": "metric", "width": 6, "properties": {"title": "Failures", "region": "${AWS::Region}", "metrics": [
              [{"expression": "${Find}\"Failures\"', 'Sum')"}],
              [{"expression": "${Find}\"FailingGroups\"', 'Maximum')"}],
              ["AWS/Lambda", "Errors", "FunctionName", "${Function}", {"stat": "Sum"}]]}},
            {"type": "metric", "width": 6, "properties": {"title": "Scan time (ms)", "region": "${AWS::Region}", "metrics": [
              [{"expression": "${Find}\"ScanTime\"', 'Maximum')"}]]}},
            {"type": "metric", "width": 6, "properties": {"title": "Memory (MB)", "region": "${AWS::Region}", "metrics": [
              [{"expression": "${Find}\"Memory\"', 'Maximum')"}]]}},
            {"type": "log", "width": 24, "properties": {"title": "Actions and warnings", "region": "${AWS::Region}", "view": "table",
              "query": "SOURCE '${Logs}' | filter level in ['WARN', 'ERROR'] or ispresent(nodeGroup) | fields @timestamp, cluster, event, subject, message | sort @timestamp desc | limit 100"}}
          ]}
        # A search needs quotes around a namespace that has a hyphen, as a stack's name may.
        - Find: !Sub SEARCH('{\"Outrigger/${AWS::StackName}\",Cluster} MetricName=

Outputs:
  Function:
    Description: The name to invoke.
    Value: !Sub ${Function}:live
  RoleArn:
    Description: The function's role.
    Value: !If [MakesRole, !GetAtt Role.Arn, !Ref FunctionRoleArn]
  Table:
    Description: The table that holds the state.
    Value: !Ref Table
  DeploymentHook:
    Description: The function that checks the deployments of further clusters.
    Value: !GetAtt DeploymentHook.Arn
    Export:
      Name: !Sub ${AWS::StackName}-DeploymentHook
  MapRoles:
    Condition: IsEks
    Description: The entry to add to mapRoles in the aws-auth ConfigMap, if the cluster has no access entries.
    Value: !Sub
      - '{"rolearn": "${RoleArn}", "username": "outrigger", "groups": ["${Group}"]}'
      - RoleArn: !If [MakesRole, !GetAtt Role.Arn, !Ref FunctionRoleArn]
        Group: !If [Acts, outrigger, outrigger-observer]
  NodeInstanceProfile:
    Condition: MakesNodeRole
    Description: The instance profile of the pools' nodes.
    Value: !Ref NodeInstanceProfile
  NodeMapRoles:
    Condition: MakesNodeRole
    Description: The entry for the pools' nodes to add to mapRoles, if the cluster has no access entries.
    Value: !Sub '{"rolearn": "${NodeRole.Arn}", "username": "system:node:{{EC2PrivateDNSName}}", "groups": ["system:bootstrappers", "system:nodes"]}'
