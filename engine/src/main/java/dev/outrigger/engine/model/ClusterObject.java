package dev.outrigger.engine.model;

/** The fields of one Kubernetes API object that decisions need. */
public sealed interface ClusterObject
        permits Node,
                Pod,
                Controller,
                Deployment,
                DaemonSet,
                PodDisruptionBudget,
                Namespace,
                LimitRange,
                RuntimeClass,
                VolumeClaim,
                Volume,
                StorageClass,
                CsiNode,
                CsiDriver,
                StorageCapacity,
                VolumeAttachment,
                DeviceClass,
                ResourceSlice,
                ResourceClaim,
                ResourceClaimTemplate,
                SchedulingGroup,
                ProvisioningRequest,
                PodTemplate,
                ExpanderPriorities,
                OtherAutoscaler {}
