AWSTemplateFormatVersion: "2010-09-09"
Description: The role through which an Outrigger stack reaches a further cluster. It goes in that cluster's account and region.

Parameters:
  OutriggerStack:
    Type: String
    AllowedPattern: "[A-Za-z][0-9A-Za-z-]{0,63}"
    Description: The name of the stack that runs the function.
  FunctionRoleArn:
    Type: String
    AllowedPattern: "arn:[a-z-]+:iam::[0-9]{12}:role/.+"
    Description: That stack's RoleArn output.
  ClusterName:
    Type: String
    AllowedPattern: "[0-9A-Za-z][0-9A-Za-z_-]{0,99}"
    Description: The cluster's name at EKS, and in its groups' tags.
  Mode:
    Type: String
    Default: observe
    AllowedValues: [observe, act]
    Description: With observe, the role has no permission to change anything.
  CreateAccessEntry:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: Lets the role into the EKS cluster. For an aws-auth cluster, say false and use the MapRoles output.

Conditions:
  Acts: !Equals [!Ref Mode, act]
  HasAccessEntry: !Equals [!Ref CreateAccessEntry, "true"]

Resources:
  Role:
    Type: AWS::IAM::Role
    Properties:
      Path: !Sub /outrigger/${OutriggerStack}/
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {AWS: !Ref FunctionRoleArn}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: observe
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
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
                  - ec2:DescribeInstanceTypes
                  - ec2:DescribeLaunchTemplateVersions
                  - ec2:DescribeSpotPriceHistory
                  - ec2:GetInstanceTypesFromInstanceRequirements
                  - pricing:GetProducts
                Resource: "*"
              - Sid: ReadCluster
                Effect: Allow
                Action: [eks:DescribeCluster, eks:DescribeNodegroup]
                Resource:
                  - !Sub arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:cluster/${ClusterName}
                  - !Sub arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:nodegroup/${ClusterName}/*

  # The only write permissions. The document is a string because the cluster's name is part of a condition key.
  ActPolicy:
    Type: AWS::IAM::ManagedPolicy
    Condition: Acts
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

  AccessEntry:
    Type: AWS::EKS::AccessEntry
    Condition: HasAccessEntry
    Properties:
      ClusterName: !Ref ClusterName
      PrincipalArn: !GetAtt Role.Arn
      Type: STANDARD
      KubernetesGroups: [!If [Acts, outrigger, outrigger-observer]]

Outputs:
  RoleArn:
    Description: The RoleArn parameter of further-cluster.yaml.
    Value: !GetAtt Role.Arn
  MapRoles:
    Description: The entry to add to mapRoles in the aws-auth ConfigMap, which takes no path in an ARN.
    Value: !Sub
      - '{"rolearn": "arn:${AWS::Partition}:iam::${AWS::AccountId}:role/${Role}", "username": "outrigger", "groups": ["${Group}"]}'
      - Group: !If [Acts, outrigger, outrigger-observer]
