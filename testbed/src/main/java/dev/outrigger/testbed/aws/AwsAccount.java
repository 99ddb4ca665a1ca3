package dev.outrigger.testbed.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Sets up and inspects the emulated account directly, bypassing the proxy and the SDK under test. */
public final class AwsAccount {
    public static final String ZONE = AwsEmulator.REGION + "a";

    private static final Map<String, String> API_VERSIONS = Map.of(
            "autoscaling", "2011-01-01", "ec2", "2016-11-15", "iam", "2010-05-08", "cloudformation", "2010-05-15");

    private final URI endpoint;
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    AwsAccount(URI endpoint) {
        this.endpoint = endpoint;
    }

    /** A table with the key that the state store expects. */
    public void createStateTable(String name) {
        json("dynamodb", "DynamoDB_20120810.CreateTable", """
                {"TableName": "%s", "BillingMode": "PAY_PER_REQUEST",
                 "KeySchema": [{"AttributeName": "cluster", "KeyType": "HASH"}],
                 "AttributeDefinitions": [{"AttributeName": "cluster", "AttributeType": "S"}]}""".formatted(name));
    }

    /** Stores an object at an {@code s3://} address, and makes its bucket if need be. */
    public void putObject(String address, String text) {
        URI object = URI.create(address);
        String bucket = "/" + object.getAuthority();
        send(signed("s3").uri(endpoint.resolve(bucket)), "PUT", "");
        send(
                signed("s3").uri(endpoint.resolve(bucket + object.getRawPath())).header("Content-Type", "text/plain"),
                "PUT",
                text);
    }

    /** An Auto Scaling group in {@link #ZONE}, with a launch template of the same name. */
    public void createGroup(String name, String instanceType, int min, int max, int size, Map<String, String> tags) {
        query(
                "ec2",
                "CreateLaunchTemplate",
                Map.of(
                        "LaunchTemplateName", name,
                        "LaunchTemplateData.ImageId", "ami-12c6146b",
                        "LaunchTemplateData.InstanceType", instanceType));
        createGroup(
                name,
                min,
                max,
                size,
                tags,
                Map.of("LaunchTemplate.LaunchTemplateName", name, "LaunchTemplate.Version", "$Latest"));
    }

    /** Creates a group. {@code launch} holds the launch parameters, and any other extra parameters. */
    public void createGroup(
            String name, int min, int max, int size, Map<String, String> tags, Map<String, String> launch) {
        Map<String, String> parameters = new TreeMap<>(Map.of(
                "AutoScalingGroupName", name,
                "MinSize", Integer.toString(min),
                "MaxSize", Integer.toString(max),
                "DesiredCapacity", Integer.toString(size),
                "AvailabilityZones.member.1", ZONE));
        parameters.putAll(launch);
        int member = 1;
        for (Map.Entry<String, String> tag : new TreeMap<>(tags).entrySet()) {
            String prefix = "Tags.member." + member++;
            parameters.putAll(Map.of(
                    prefix + ".Key",
                    tag.getKey(),
                    prefix + ".Value",
                    tag.getValue(),
                    prefix + ".PropagateAtLaunch",
                    "false"));
        }
        query("autoscaling", "CreateAutoScalingGroup", parameters);
    }

    public int desiredCapacity(String group) {
        return Integer.parseInt(described(group, "DesiredCapacity").get(0));
    }

    /** The provider IDs that the nodes of a group in {@link #ZONE} would have. */
    public List<String> providerIds(String group) {
        return described(group, "InstanceId").stream()
                .map(id -> "aws:///" + ZONE + "/" + id)
                .toList();
    }

    /** The IDs of a group's instances that are protected from scale-in. */
    public List<String> protectedInstances(String group) {
        return members(group)
                .filter(DescribedGroup.Member::isProtected)
                .map(DescribedGroup.Member::id)
                .toList();
    }

    /** The zone of each of a group's instances, by its ID. */
    public Map<String, String> zones(String group) {
        Map<String, String> zones = new TreeMap<>();
        members(group).forEach(member -> zones.put(member.id(), member.zone()));
        return zones;
    }

    public String privateDnsName(String instance) {
        return elements(query("ec2", "DescribeInstances", Map.of("InstanceId.1", instance)), "privateDnsName")
                .get(0);
    }

    /** Changes a group as its owner would, with the parameters of {@code UpdateAutoScalingGroup}. */
    public void updateGroup(String group, Map<String, String> changes) {
        Map<String, String> parameters = new TreeMap<>(changes);
        parameters.put("AutoScalingGroupName", group);
        query("autoscaling", "UpdateAutoScalingGroup", parameters);
    }

    public void tagGroup(String group, String key, String value) {
        query(
                "autoscaling",
                "CreateOrUpdateTags",
                Map.of(
                        "Tags.member.1.ResourceId", group,
                        "Tags.member.1.ResourceType", "auto-scaling-group",
                        "Tags.member.1.Key", key,
                        "Tags.member.1.Value", value,
                        "Tags.member.1.PropagateAtLaunch", "false"));
    }

    private Stream<DescribedGroup.Member> members(String group) {
        return DescribedGroup.all(this).stream()
                .filter(described -> described.name().equals(group))
                .flatMap(described -> described.instances().stream());
    }

    private List<String> described(String group, String element) {
        String xml = query("autoscaling", "DescribeAutoScalingGroups", Map.of("AutoScalingGroupNames.member.1", group));
        return elements(xml, element);
    }

    /** Makes a call to {@code ec2}, and returns the text of the first such element of its answer. */
    public String ec2(String action, String element, Map<String, String> parameters) {
        return elements(query("ec2", action, parameters), element).get(0);
    }

    static List<String> elements(String xml, String element) {
        return Pattern.compile("<" + element + ">([^<]*)<")
                .matcher(xml)
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    /** Any call to {@code autoscaling}, {@code ec2} or {@code iam}. Returns the XML. */
    public String query(String service, String action, Map<String, String> parameters) {
        StringBuilder body = new StringBuilder("Action=" + action + "&Version=" + API_VERSIONS.get(service));
        parameters.forEach(
                (name, value) -> body.append('&').append(name).append('=').append(URLEncoder.encode(value, UTF_8)));
        return send(signed(service).header("Content-Type", "application/x-www-form-urlencoded"), body.toString());
    }

    /** Any call to a service that speaks JSON, by its {@code X-Amz-Target}. */
    public String json(String service, String target, String body) {
        return send(
                signed(service)
                        .header("Content-Type", "application/x-amz-json-1.0")
                        .header("X-Amz-Target", target),
                body);
    }

    /** Emulators route by the credential's scope and check no signature. */
    private HttpRequest.Builder signed(String service) {
        String scope = String.join("/", AwsEmulator.KEY, "20260101", AwsEmulator.REGION, service, "aws4_request");
        return HttpRequest.newBuilder(endpoint.resolve("/"))
                .header("Authorization", "AWS4-HMAC-SHA256 Credential=" + scope + ", SignedHeaders=host, Signature=0");
    }

    String send(HttpRequest.Builder request, String body) {
        return send(request, "POST", body);
    }

    private String send(HttpRequest.Builder request, String method, String body) {
        try {
            HttpResponse<String> response = client.send(
                    request.timeout(Duration.ofMinutes(3))
                            .method(method, HttpRequest.BodyPublishers.ofString(body))
                            .build(),
                    HttpResponse.BodyHandlers.ofString());
            if (response.statusCode() != 200) {
                throw new IllegalStateException("the emulator refused " + body + ": " + response.body());
            }
            return response.body();
        } catch (IOException | InterruptedException failure) {
            throw new IllegalStateException("the emulator did not respond", failure);
        }
    }
}
