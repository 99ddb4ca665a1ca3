package dev.outrigger.testbed.cluster;

/** A PodDisruptionBudget over the {@link Workload} of the same name. Only the disruption controller gives it a status. */
public final class TestBudget extends Manifest<TestBudget> {
    private TestBudget(String workload) {
        super(workload, "{apiVersion: policy/v1, kind: PodDisruptionBudget}");
    }

    public static TestBudget over(String workload) {
        return new TestBudget(workload).put("/spec/selector/matchLabels", "app", workload);
    }

    public TestBudget minAvailable(int pods) {
        return set("/spec/minAvailable", Integer.toString(pods));
    }

    public TestBudget maxUnavailable(int pods) {
        return set("/spec/maxUnavailable", Integer.toString(pods));
    }

    @Override
    TestBudget self() {
        return this;
    }
}
