provider: aws
clusterName: prod
nodes: 0:20:general
