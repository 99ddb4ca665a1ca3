AWSTemplateFormatVersion: "2010-09-09"
Description: Adds one cluster, with its settings and alarms, to an Outrigger stack in the same account and region.

Parameters:
  OutriggerStack:
    Type: String
    AllowedPattern: "[A-Za-z][0-9A-Za-z-]{0,63}"
    Description: The name of the stack that runs the function.
  ClusterName:
    Type: String
    AllowedPattern: "[0-9A-Za-z][0-9A-Za-z_-]{0,99}"
    Description: Unique in that stack. It is also the EKS cluster's name, unless the configuration has a clusterName.
  Mode:
    Type: String
    Default: observe
    AllowedValues: [observe, act]
    Description: With observe, the function only logs what it would do.
  Configuration:
    Type: String
    Default: "{}"
    MinLength: 1
    MaxLength: 4096
    Description: Settings as YAML or JSON, or the s3:// address of a larger file in the main stack's ConfigurationBucket.
  RoleArn:
    Type: String
    Default: ""
    AllowedPattern: "(arn:[a-z-]+:iam::[0-9]{12}:role/outrigger/[0-9A-Za-z/+=,.@_-]+)?"
    Description: For a cluster on AWS, the RoleArn output of its cluster-role.yaml stack.
  NodeInstanceProfile:
    Type: String
    Default: ""
    AllowedPattern: "[0-9A-Za-z_+=,.@-]{0,128}"
    Description: Allows nodePools in the configuration. It is an output of the cluster-role.yaml stack, deployed with NodePools=true.
  Region:
    Type: String
    Default: ""
    AllowedPattern: "[a-z0-9-]*"
    Description: The cluster's region, if it is not this one.
  KubeconfigSecret:
    Type: String
    Default: ""
    AllowedPattern: "(outrigger/[0-9A-Za-z/_+=.@-]+)?"
    Description: For a cluster that is not EKS, the name of the secret that holds its kubeconfig, under outrigger/STACK/.
  OtlpHeadersSecret:
    Type: String
    Default: ""
    AllowedPattern: "(outrigger/[0-9A-Za-z/_+=.@-]+)?"
    Description: The name of the secret that holds the headers for the configuration's otlpEndpoint, under outrigger/STACK/.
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
    Description: An alarm fires after this long without a successful scan.

Conditions:
  HasOtlpSecret: !Not [!Equals [!Ref OtlpHeadersSecret, ""]]
  HasNodePools: !Not [!Equals [!Ref NodeInstanceProfile, ""]]
  Notifies: !Not [!Equals [!Ref AlarmTopicArn, ""]]

Resources:
  # An invalid configuration fails the deployment here, before it or the mode is stored.
  ValidConfiguration:
    Type: Custom::ValidConfiguration
    Properties:
      ServiceToken:
        Fn::ImportValue: !Sub ${OutriggerStack}-DeploymentHook
      ServiceTimeout: 360
      ClusterName: !Ref ClusterName
      Mode: !Ref Mode
      Configuration: !Ref Configuration
      NodePools: !If [HasNodePools, "true", "false"]

  # On a switch from act to observe, waits for the function to remove its taints while it still has the permission.
  MarksUndone:
    Type: Custom::MarksUndone
    DependsOn: ClusterParameter
    Properties:
      ServiceToken:
        Fn::ImportValue: !Sub ${OutriggerStack}-DeploymentHook
      ServiceTimeout: 360
      ClusterName: !Ref ClusterName
      Mode: !Ref Mode

  ClusterParameter:
    Type: AWS::SSM::Parameter
    DependsOn: ConfigurationParameter
    Properties:
      Name: !Sub /outrigger/${OutriggerStack}/clusters/${ClusterName}
      Type: String
      Value: !Sub
        - '{"mode": "${Mode}", "kubeconfigSecret": "${KubeconfigSecret}", "role": "${RoleArn}", "region": "${Region}"${Pools}${Otlp}}'
        - Pools: !If [HasNodePools, !Sub ', "instanceProfile": "${NodeInstanceProfile}"', ""]
          Otlp: !If [HasOtlpSecret, !Sub ', "otlpHeadersSecret": "${OtlpHeadersSecret}"', ""]

  ConfigurationParameter:
    Type: AWS::SSM::Parameter
    DependsOn: ValidConfiguration
    Properties:
      Name: !Sub /outrigger/${OutriggerStack}/configuration/${ClusterName}
      Type: String
      Value: !Ref Configuration

  NoScanAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub 'No scan of ${ClusterName} has succeeded for ${MaxFailingMinutes} minutes. Invoke the function with {"doctor": true}.'
      Namespace: !Sub Outrigger/${OutriggerStack}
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
      Namespace: !Sub Outrigger/${OutriggerStack}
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
      Namespace: !Sub Outrigger/${OutriggerStack}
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
      Namespace: !Sub Outrigger/${OutriggerStack}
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
      Namespace: !Sub Outrigger/${OutriggerStack}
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
