package dev.outrigger.engine.model;

import java.util.List;
import java.util.Map;

/**
 * A pod spec's resources, summed as the scheduler sums them. Pods keep only {@link #total()}. DaemonSets keep the whole
 * record, because admission has yet to add defaults to their templates.
 *
 * @param podRequests pod-level requests
 * @param podLimits pod-level limits
 * @param podHeld what its status says that the whole pod has been given, which differs from the spec during a resize
 * @param resizeInfeasible the kubelet has refused the in-place resize that the spec asks for
 */
public record PodResources(
        List<Container> containers,
        List<Container> initContainers,
        Resources overhead,
        Resources podRequests,
        Resources podLimits,
        Resources podHeld,
        boolean resizeInfeasible) {

    /**
     * One container's resources.
     *
     * @param sidecar an init container with {@code restartPolicy: Always}
     * @param held the larger of its status's {@code resources.requests} and {@code allocatedResources}; none if absent
     */
    public record Container(Resources requests, Resources limits, boolean sidecar, Resources held) {}

    public static PodResources of(Resources requests) {
        Container only = new Container(requests, Resources.NONE, false, Resources.NONE);
        return new PodResources(
                List.of(only), List.of(), Resources.NONE, Resources.NONE, Resources.NONE, Resources.NONE, false);
    }

    public Resources total() {
        return total(Resources.NONE);
    }

    /** The sum once admission has given {@code defaultRequests} to containers with neither a request nor a limit. */
    public Resources total(Resources defaultRequests) {
        Resources sidecars = Resources.NONE;
        Resources startUpPeak = Resources.NONE;
        for (Container container : initContainers) {
            Resources together = sidecars.plus(requested(container, defaultRequests));
            startUpPeak = startUpPeak.max(together);
            if (container.sidecar()) {
                sidecars = together;
            }
        }
        Resources running = sidecars;
        for (Container container : containers) {
            running = running.plus(requested(container, defaultRequests));
        }
        return requestedByPod()
                .orElse(running.max(startUpPeak))
                .orElse(podLimits)
                .plus(overhead);
    }

    /** Only the resources that the pod requests as a whole. For the others, its status just adds up the containers. */
    private Resources requestedByPod() {
        if (podRequests.isEmpty() || podHeld.isEmpty()) {
            return podRequests;
        }
        Map<String, Long> amounts = podRequests.asMap();
        amounts.replaceAll((name, asked) ->
                resizeInfeasible && podHeld.has(name) ? podHeld.get(name) : Math.max(asked, podHeld.get(name)));
        return Resources.of(amounts);
    }

    private Resources requested(Container container, Resources defaultRequests) {
        if (resizeInfeasible && !container.held().isEmpty()) {
            return container.held();
        }
        return container
                .requests()
                .orElse(container.limits())
                .orElse(defaultRequests)
                .max(container.held());
    }
}
