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
    Description: Lets the role into the EKS cluster. For an aws-auth cluster, say false and use the MapRoles output.
  PermissionsBoundaryArn:
    Type: String
    Default: ""
    AllowedPattern: "(arn:[a-z-]+:iam::.+:policy/.+)?"
    Description: The permissions boundary of every role that the stack makes.

Rules:
  NodeRolesNeedNodePools:
    RuleCondition: !Equals [!Ref NodePools, "false"]
    Assertions:
      - Assert: !EachMemberEquals [!Ref NodeRoleArns, ""]
        AssertDescription: NodeRoleArns needs NodePools=true.

Conditions:
  HasBoundary: !Not [!Equals [!Ref PermissionsBoundaryArn, ""]]
  Acts: !Equals [!Ref Mode, act]
  HasAccessEntry: !Equals [!Ref CreateAccessEntry, "true"]
  HasNodePools: !Equals [!Ref NodePools, "true"]
  HasNodeRoles: !Not [!Equals [!Join ["", !Ref NodeRoleArns], ""]]
  HasNodeAccessEntry: !And [!Condition HasNodePools, !Condition HasAccessEntry]
  LaunchesNodes: !And [!Condition HasNodePools, !Condition Acts]

Resources:
  Role:
    Type: AWS::IAM::Role
    Properties:
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundaryArn, !Ref AWS::NoValue]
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
              - Sid: ReadCluster
                Effect: Allow
                Action: [eks:DescribeCluster, eks:DescribeNodegroup]
                Resource:
                  - !Sub arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:cluster/${ClusterName}
                  - !Sub arn:${AWS::Partition}:eks:${AWS::Region}:${AWS::AccountId}:nodegroup/${ClusterName}/*

  # The write permissions for groups. The document is a string because the cluster's name is part of a condition key.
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

  # The nodes' role, profile and access entry outlive the stack, because running nodes would stop working without them.
  NodeRole:
    Type: AWS::IAM::Role
    Condition: HasNodePools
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
    Condition: HasNodePools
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
    Condition: HasNodePools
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
              - !GetAtt NodeRole.Arn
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
    Condition: LaunchesNodes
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
          - Sid: PassNodeRole
            Effect: Allow
            Action: iam:PassRole
            Resource: !GetAtt NodeRole.Arn
            Condition:
              StringEquals: {iam:PassedToService: [ec2.amazonaws.com, ec2.amazonaws.com.cn]}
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
  NodeInstanceProfile:
    Condition: HasNodePools
    Description: The NodeInstanceProfile parameter of further-cluster.yaml.
    Value: !Ref NodeInstanceProfile
  NodeMapRoles:
    Condition: HasNodePools
    Description: The entry for the pools' nodes to add to mapRoles, if the cluster has no access entries.
    Value: !Sub '{"rolearn": "${NodeRole.Arn}", "username": "system:node:{{EC2PrivateDNSName}}", "groups": ["system:bootstrappers", "system:nodes"]}'
