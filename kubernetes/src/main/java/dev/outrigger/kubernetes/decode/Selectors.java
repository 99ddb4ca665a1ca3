package dev.outrigger.kubernetes.decode;

import dev.outrigger.engine.model.AffinityTerm;
import dev.outrigger.engine.model.NodeSelector;
import dev.outrigger.engine.model.Preferences;
import dev.outrigger.engine.model.Requirement;
import dev.outrigger.engine.model.Selector;
import dev.outrigger.engine.model.SpreadConstraint;
import java.util.ArrayList;
import java.util.List;

/** Label selectors, node selectors and the terms that are built on them. */
final class Selectors {
    static final String REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";

    static final String PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution";

    /** A topology spread constraint, and whether it is more than a preference. */
    record Spread(SpreadConstraint constraint, boolean required) {}

    private Selectors() {}

    static Selector labels(Cursor in) {
        if (in.isNull()) {
            return Selector.NOTHING;
        }
        List<Requirement> requirements = new ArrayList<>();
        for (String field : in.fields()) {
            switch (field) {
                case "matchLabels" ->
                    requirements.addAll(0, Selector.of(in.labels()).requirements());
                case "matchExpressions" -> requirements.addAll(in.list(Selectors::requirement));
                default -> {}
            }
        }
        return in.intern(new Selector(List.copyOf(requirements)));
    }

    static NodeSelector nodes(Cursor in) {
        return new NodeSelector(in.at("nodeSelectorTerms", terms -> terms.list(Selectors::term), List.of()));
    }

    static NodeSelector.Term term(Cursor in) {
        List<Requirement> expressions = List.of();
        List<Requirement> fields = List.of();
        for (String field : in.fields()) {
            switch (field) {
                case "matchExpressions", "matchLabelExpressions" -> expressions = in.list(Selectors::requirement);
                case "matchFields" -> fields = in.list(Selectors::requirement);
                default -> {}
            }
        }
        return new NodeSelector.Term(expressions, fields);
    }

    static List<AffinityTerm> requiredTerms(Cursor in) {
        return in.at(REQUIRED, terms -> terms.list(Selectors::affinityTerm), List.of());
    }

    static Preferences.Weighted preferredTerm(Cursor in) {
        int weight = 0;
        List<NodeSelector.Term> terms = List.of();
        for (String field : in.fields()) {
            switch (field) {
                case "weight" -> weight = Math.max(0, Math.min(100, in.integer(0)));
                case "preference" -> terms = List.of(term(in));
                default -> {}
            }
        }
        return new Preferences.Weighted(weight, new NodeSelector(terms));
    }

    static Spread spread(Cursor in) {
        Selector selector = Selector.NOTHING;
        String topologyKey = "";
        int maxSkew = 1;
        int minDomains = 1;
        boolean honorAffinity = true;
        boolean honorTaints = false;
        boolean required = true;
        List<String> matchLabelKeys = List.of();
        for (String field : in.fields()) {
            switch (field) {
                case "labelSelector" -> selector = labels(in);
                case "topologyKey" -> topologyKey = in.word();
                case "maxSkew" -> maxSkew = in.integer(1);
                case "minDomains" -> minDomains = in.integer(1);
                case "nodeAffinityPolicy" -> honorAffinity = !in.text().equals("Ignore");
                case "nodeTaintsPolicy" -> honorTaints = in.text().equals("Honor");
                case "whenUnsatisfiable" -> required = !in.text().equals("ScheduleAnyway");
                case "matchLabelKeys" -> matchLabelKeys = in.words();
                default -> {}
            }
        }
        return new Spread(
                new SpreadConstraint(
                        selector, topologyKey, maxSkew, minDomains, honorAffinity, honorTaints, matchLabelKeys),
                required);
    }

    private static AffinityTerm affinityTerm(Cursor in) {
        Selector selector = Selector.NOTHING;
        String topologyKey = "";
        List<String> namespaces = List.of();
        Selector namespaceSelector = null;
        List<String> matchLabelKeys = List.of();
        List<String> mismatchLabelKeys = List.of();
        for (String field : in.fields()) {
            switch (field) {
                case "labelSelector" -> selector = labels(in);
                case "topologyKey" -> topologyKey = in.word();
                case "namespaces" -> namespaces = in.words();
                case "namespaceSelector" -> namespaceSelector = in.isNull() ? null : labels(in);
                case "matchLabelKeys" -> matchLabelKeys = in.words();
                case "mismatchLabelKeys" -> mismatchLabelKeys = in.words();
                default -> {}
            }
        }
        return new AffinityTerm(
                selector, topologyKey, namespaces, namespaceSelector, matchLabelKeys, mismatchLabelKeys);
    }

    private static Requirement requirement(Cursor in) {
        String key = "";
        // A StorageClass's topology terms have no operator.
        Requirement.Operator operator = Requirement.Operator.IN;
        List<String> values = List.of();
        for (String field : in.fields()) {
            switch (field) {
                case "key" -> key = in.word();
                case "operator" -> operator = operator(in.text());
                case "values" -> values = in.words();
                default -> {}
            }
        }
        return new Requirement(key, operator, values);
    }

    private static Requirement.Operator operator(String text) {
        return switch (text) {
            case "In" -> Requirement.Operator.IN;
            case "NotIn" -> Requirement.Operator.NOT_IN;
            case "Exists" -> Requirement.Operator.EXISTS;
            case "DoesNotExist" -> Requirement.Operator.DOES_NOT_EXIST;
            case "Gt" -> Requirement.Operator.GT;
            case "Lt" -> Requirement.Operator.LT;
            default -> Requirement.Operator.UNKNOWN;
        };
    }
}
