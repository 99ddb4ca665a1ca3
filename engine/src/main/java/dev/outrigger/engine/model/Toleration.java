package dev.outrigger.engine.model;

import java.util.List;

/** A pod's toleration. Absent fields are empty; an empty key or effect matches every one. */
public record Toleration(String key, String operator, String value, String effect) {
    public static Toleration exists(String key) {
        return new Toleration(key, "Exists", "", "");
    }

    public boolean tolerates(Taint taint) {
        if ((!effect.isEmpty() && !effect.equals(taint.effect())) || (!key.isEmpty() && !key.equals(taint.key()))) {
            return false;
        }
        return switch (operator) {
            case "Exists" -> true;
            case "", "Equal" -> value.equals(taint.value());
            case "Gt" -> new Requirement(key, Requirement.Operator.GT, List.of(value)).matchesValue(taint.value());
            case "Lt" -> new Requirement(key, Requirement.Operator.LT, List.of(value)).matchesValue(taint.value());
            default -> false;
        };
    }
}
