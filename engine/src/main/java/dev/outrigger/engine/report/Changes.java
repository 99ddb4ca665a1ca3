package dev.outrigger.engine.report;

import dev.outrigger.engine.config.DisruptionReason;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.model.OfferingId;
import dev.outrigger.engine.plan.Plan;
import dev.outrigger.engine.state.Command;
import dev.outrigger.engine.state.CommandReason;
import dev.outrigger.engine.state.Launch;
import dev.outrigger.engine.state.NodeRef;
import dev.outrigger.engine.state.PoolRequest;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.engine.state.Resize;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What the plan starts now, and the replacements that it proposes.
 *
 * @param abortedRemovals why each removal in progress must be aborted, by instance ID
 */
public record Changes(
        List<SizeChange> resizes,
        List<PoolLaunch> launches,
        List<NodeRemoval> removals,
        Map<String, List<Reason>> abortedRemovals,
        List<NodeReplacement> replacements) {

    public record SizeChange(String group, int from, int to, String why) {
        public static SizeChange of(Resize resize) {
            return new SizeChange(resize.pool(), resize.from(), resize.to(), resize.why());
        }

        public boolean isGrowth() {
            return to > from;
        }
    }

    /**
     * New instances of a node pool, by their first choice.
     *
     * @param hourlyPrice of one; null if unknown
     */
    public record PoolLaunch(
            String pool,
            OfferingId offering,
            int count,
            @Nullable Double hourlyPrice,
            String why) {
        /** One for each pool and offering. */
        static List<PoolLaunch> of(List<Launch> launches) {
            Map<List<Object>, PoolLaunch> merged = new LinkedHashMap<>();
            for (Launch launch : launches) {
                PoolRequest request = launch.instances();
                if (request != null) {
                    merged.merge(
                            List.of(launch.pool(), request.firstChoice()),
                            new PoolLaunch(
                                    launch.pool(),
                                    request.firstChoice(),
                                    launch.count(),
                                    request.hourlyPrice(),
                                    launch.why()),
                            (first, more) -> new PoolLaunch(
                                    first.pool,
                                    first.offering,
                                    first.count + more.count,
                                    first.hourlyPrice,
                                    first.why));
                }
            }
            return List.copyOf(merged.values());
        }

        /** For example "2 m6i.large (spot) in a for pool default". */
        public String describe() {
            return count + " " + offering + " for pool " + pool;
        }
    }

    /** {@code subject} is a node's name or an instance's ID. {@code surges} says how single replicas leave the node. */
    public record NodeRemoval(String subject, String group, CommandReason reason, List<Reason> surges) {
        public static NodeRemoval of(Removal removal, CommandReason reason, List<Reason> surges) {
            return new NodeRemoval(removal.subject(), removal.pool(), reason, surges);
        }
    }

    /** {@code add} counts the new nodes by group. The replacement starts now if {@code waits} is empty. */
    public record NodeReplacement(
            CommandReason reason,
            List<String> remove,
            Map<String, Integer> add,
            List<PoolLaunch> launches,
            double hourlySaving,
            String description,
            List<Reason> waits) {
        /** Whether it is to save money. The others replace nodes that are due or interrupted, and never wait. */
        public boolean isConsolidation() {
            return reason.ofReplacement() == DisruptionReason.CONSOLIDATION;
        }

        static NodeReplacement of(Command command, List<Reason> waits) {
            List<String> remove = command.nodes().stream().map(NodeRef::name).toList();
            return new NodeReplacement(
                    command.reason(),
                    remove,
                    command.launchCounts(),
                    PoolLaunch.of(command.launches()),
                    command.hourlySaving(),
                    command.describeReplacement(),
                    waits);
        }
    }

    static Changes of(Plan plan, Nodes nodes) {
        Map<String, List<Reason>> surges = new HashMap<>();
        nodes.with(Standing.REMOVE).forEach(node -> surges.put(node.name(), node.surges()));
        List<NodeRemoval> removals = new ArrayList<>();
        BiConsumer<Command, Removal> add = (command, removal) -> removals.add(
                NodeRemoval.of(removal, command.reason(), surges.getOrDefault(removal.subject(), List.of())));
        plan.pendingToStart()
                .forEach(removal -> add.accept(plan.state().commandOf(removal).orElseThrow(), removal));
        plan.commands().forEach(command -> command.startedRemovals().forEach(removal -> add.accept(command, removal)));
        return new Changes(
                plan.resizes().stream().map(SizeChange::of).toList(),
                PoolLaunch.of(plan.poolLaunches()),
                removals,
                plan.stopped(),
                plan.replacements().stream()
                        .map(proposed -> NodeReplacement.of(proposed.command(), proposed.waits()))
                        .toList());
    }

    public List<NodeReplacement> consolidations() {
        return replacements.stream().filter(NodeReplacement::isConsolidation).toList();
    }

    /** The waves of rolls that begin now. One whose pods fit on free capacity launches nothing. */
    public List<NodeReplacement> waves() {
        return replacements.stream()
                .filter(replacement -> replacement.reason().isRoll())
                .toList();
    }

    public boolean startsNothing() {
        return waves().isEmpty()
                && resizes.isEmpty()
                && launches.isEmpty()
                && removals.isEmpty()
                && abortedRemovals.isEmpty();
    }

    public List<SizeChange> scaleUp() {
        return resizes.stream().filter(SizeChange::isGrowth).toList();
    }

    public int nodesAdded() {
        return resizes.stream()
                        .mapToInt(resize -> Math.max(0, resize.to() - resize.from()))
                        .sum()
                + launches.stream().mapToInt(PoolLaunch::count).sum();
    }

    public int nodesAddedTo(String group) {
        return scaleUp().stream()
                        .filter(resize -> resize.group().equals(group))
                        .mapToInt(resize -> resize.to() - resize.from())
                        .sum()
                + launches.stream()
                        .filter(launch -> launch.pool().equals(group))
                        .mapToInt(PoolLaunch::count)
                        .sum();
    }

    /** The number of requested nodes that the cloud did not launch, and that the plan cancels. */
    public int nodesCancelled() {
        return resizes.stream()
                .mapToInt(resize -> Math.max(0, resize.from() - resize.to()))
                .sum();
    }
}
