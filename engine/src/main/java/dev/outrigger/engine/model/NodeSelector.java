package dev.outrigger.engine.model;

import java.util.List;

/** Required node affinity: any one term must hold, and an empty term matches nothing. */
public record NodeSelector(List<Term> terms) {
    /** Expressions are about labels; fields are about {@code metadata.name}, the only field that may be selected. */
    public record Term(List<Requirement> expressions, List<Requirement> fields) {
        boolean matches(String nodeName, Labels labels) {
            return !(expressions.isEmpty() && fields.isEmpty())
                    && expressions.stream().allMatch(expression -> expression.matches(labels))
                    && fields.stream().allMatch(field -> field.matchesValue(nodeName));
        }
    }

    public static NodeSelector of(Requirement... expressions) {
        return new NodeSelector(List.of(new Term(List.of(expressions), List.of())));
    }

    public boolean matches(String nodeName, Labels labels) {
        return terms.stream().anyMatch(term -> term.matches(nodeName, labels));
    }
}
