package dev.outrigger.testbed.aws;

import java.io.IOException;
import java.io.StringReader;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Node;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;

/** An Auto Scaling group as the emulator holds it. */
record DescribedGroup(String name, List<String> tagKeys, List<Member> instances, Node xml) {
    record Member(String id, String zone, String lifecycle, boolean isProtected) {}

    static List<DescribedGroup> all(AwsAccount account) {
        String xml = account.query("autoscaling", "DescribeAutoScalingGroups", Map.of("MaxRecords", "100"));
        try {
            Node document = DocumentBuilderFactory.newDefaultInstance()
                    .newDocumentBuilder()
                    .parse(new InputSource(new StringReader(xml)))
                    .getDocumentElement();
            return children(document, "DescribeAutoScalingGroupsResult")
                    .flatMap(result -> members(result, "AutoScalingGroups"))
                    .map(DescribedGroup::of)
                    .toList();
        } catch (IOException | ParserConfigurationException | SAXException failure) {
            throw new IllegalStateException("the emulator's response is not XML: " + xml, failure);
        }
    }

    private static DescribedGroup of(Node group) {
        return new DescribedGroup(
                text(group, "AutoScalingGroupName"),
                members(group, "Tags").map(tag -> text(tag, "Key")).toList(),
                members(group, "Instances")
                        .map(instance -> new Member(
                                text(instance, "InstanceId"),
                                text(instance, "AvailabilityZone"),
                                text(instance, "LifecycleState"),
                                text(instance, "ProtectedFromScaleIn").equals("true")))
                        .toList(),
                group);
    }

    /** The text of each element at this path below the group. */
    List<String> values(String... path) {
        Stream<Node> found = Stream.of(xml);
        for (String step : path) {
            found = found.flatMap(parent -> children(parent, step));
        }
        return found.map(Node::getTextContent).toList();
    }

    int number(int absent, String... path) {
        return values(path).stream().map(Integer::parseInt).findFirst().orElse(absent);
    }

    private static Stream<Node> members(Node parent, String list) {
        return children(parent, list).flatMap(found -> children(found, "member"));
    }

    private static String text(Node parent, String name) {
        return children(parent, name).map(Node::getTextContent).findFirst().orElse("");
    }

    private static Stream<Node> children(Node parent, String name) {
        NodeList all = parent.getChildNodes();
        return IntStream.range(0, all.getLength())
                .mapToObj(all::item)
                .filter(child -> child.getNodeName().equals(name));
    }
}
