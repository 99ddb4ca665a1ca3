package dev.outrigger.simulator.faults;

import java.time.Duration;

/**
 * Injects faults into one invocation's calls. There are no threads: while a call is slow or frozen, the simulation and
 * other invocations run inside that call.
 */
final class FaultyTransport implements Interceptor {
    /** How long after a timeout a service may still apply the call. */
    static final Duration MAX_APPLY_DELAY = Duration.ofSeconds(20);

    private final FaultRun run;
    private final String invocation;
    private final boolean nested;
    private boolean dead;

    /** A nested invocation runs inside another invocation's call and must finish before it, so it is never delayed. */
    FaultyTransport(FaultRun run, String invocation, boolean nested) {
        this.run = run;
        this.invocation = invocation;
        this.nested = nested;
    }

    @Override
    public Object intercept(Call call) {
        if (dead) {
            throw new Killed();
        }
        injectDelayOrKill(call, "before");
        if (!call.subject().isEmpty() && injects(Fault.RACE, call, "at")) {
            run.outsideActors.race(call);
        }
        if (call.kind().acts() && run.faultSchedule.has(Fault.STALE_READ)) {
            run.staleReads.remember();
        }
        Object response = serve(call);
        injectDelayOrKill(call, "after");
        return response;
    }

    private Object serve(Call call) {
        if (call.is(Call.Kind.READ_CLUSTER)
                || call.is(Call.Kind.LIST_INSTANCES)
                || (call.is(Call.Kind.LIST_GROUPS)
                        && !run.simulation.cloud().groups().isEmpty())) {
            if (injects(Fault.STALE_READ, call, "at")) {
                return run.staleReads.stale(call);
            }
            if (injects(Fault.PARTIAL_READ, call, "at")) {
                return run.staleReads.partial(call);
            }
        }
        if ((call.is(Call.Kind.LIST_GROUPS) || call.is(Call.Kind.READ_GROUP))
                && injects(Fault.LOOK_UP_THROTTLED, call, "at")) {
            return Interceptor.throttledLookUps().intercept(call);
        }
        if (call.is(Call.Kind.READ_CATALOG) && injects(Fault.LOOK_UP_THROTTLED, call, "at")) {
            return call.throttled();
        }
        // The cloud's clock is taken to be behind by the most that is assumed, which lets the latest requests through.
        if (call.kind().acts() && call.hasExpired(InvariantChecker.CLOCK_TOLERANCE.dividedBy(2))) {
            run.simulation.timeline().record(() -> invocation + ": " + call + " has expired");
            return call.expired();
        }
        if (injects(Fault.THROTTLING, call, "at")) {
            return call.throttled();
        }
        if (injects(Fault.REQUEST_LOST, call, "at")) {
            return call.timedOut();
        }
        if (call.kind().acts() && injects(Fault.APPLIED_LATE, call, "at")) {
            run.simulation.timeline().after(run.random.seconds(1, (double) MAX_APPLY_DELAY.toSeconds()), call::send);
            return call.timedOut();
        }
        Object response = call.send();
        return call.kind().writes() && injects(Fault.RESPONSE_LOST, call, "at") ? call.timedOut() : response;
    }

    private void injectDelayOrKill(Call call, String when) {
        if (injects(Fault.KILL, call, when)) {
            dead = true;
            throw new Killed();
        }
        if (!nested && injects(Fault.FREEZE, call, when)) {
            run.simulation.pass(run.random.seconds(30, 400));
            run.simulation.timeline().record(() -> invocation + " resumes");
        } else if (!nested && injects(Fault.SLOW_CALL, call, when)) {
            run.simulation.pass(run.random.seconds(1, 25));
        } else if (!nested && injects(Fault.OVERLAP, call, when)) {
            run.invoke(true);
        }
        run.simulation.pass(run.random.seconds(0.005, 0.05));
    }

    /**
     * Draws whether to inject the fault. Most calls come from idle scans, so calls about a node or group are weighted
     * higher.
     */
    private boolean injects(Fault fault, Call call, String when) {
        boolean routine = call.subject().isEmpty()
                && fault != Fault.STALE_READ
                && fault != Fault.PARTIAL_READ
                && fault != Fault.LOOK_UP_THROTTLED;
        if (!run.faultSchedule.injects(fault, routine ? 0.1 : 1)) {
            return false;
        }
        run.simulation.timeline().record(() -> invocation + ": " + fault + " " + when + " " + call);
        return true;
    }
}
