package dev.outrigger.engine.scaleup;

import dev.outrigger.engine.plan.GroupStatus;
import dev.outrigger.engine.plan.PodDecision;
import dev.outrigger.engine.plan.Reason;
import dev.outrigger.engine.state.Resize;
import java.util.List;

/** What scale-up adds to a plan. */
public record Growth(List<PodDecision> pods, List<GroupStatus> groups, List<Resize> resizes, List<Reason> notices) {}
