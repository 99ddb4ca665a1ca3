package dev.outrigger.engine.report;

import dev.outrigger.engine.explain.NodeDecision;
import dev.outrigger.engine.explain.ReasonCode;

/** A node's verdict, with the kept nodes split by why they stay. Reports list nodes in this order. */
public enum Standing {
    REMOVE,
    REMOVING,
    /** A roll has taken it, and its drain has yet to begin. */
    REPLACING,
    /** Someone else, or the cloud, is taking it away. */
    LEAVING,
    UNNEEDED,
    /** Under-used, but something prevents its removal. */
    BLOCKED,
    STARTING,
    BUSY,
    UNMANAGED;

    static Standing of(NodeDecision node, boolean inRoll, boolean interrupted) {
        return switch (node.verdict()) {
            case REMOVE -> REMOVE;
            case REMOVING -> REMOVING;
            case UNNEEDED -> inRoll ? REPLACING : UNNEEDED;
            case KEEP -> interrupted || isTakenByOthers(node) ? LEAVING : inRoll ? REPLACING : ofKept(node);
        };
    }

    /** Cluster Autoscaler's taint does not count: it may be left over, and then the node is blocked. */
    private static boolean isTakenByOthers(NodeDecision node) {
        return has(node, ReasonCode.REMOVED_BY_OTHERS)
                && (node.node().deleted() || node.node().hasRemovalNotice());
    }

    private static Standing ofKept(NodeDecision node) {
        if (has(node, ReasonCode.NOT_AUTOSCALED)) {
            return UNMANAGED;
        }
        if (has(node, ReasonCode.NODE_STARTING)) {
            return STARTING;
        }
        return has(node, ReasonCode.NOT_UNDERUTILIZED) ? BUSY : BLOCKED;
    }

    private static boolean has(NodeDecision node, ReasonCode code) {
        return node.reasons().stream().anyMatch(reason -> reason.code() == code);
    }
}
