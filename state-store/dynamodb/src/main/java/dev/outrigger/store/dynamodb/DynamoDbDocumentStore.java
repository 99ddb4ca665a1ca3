package dev.outrigger.store.dynamodb;

import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Check;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.Diagnosable;
import dev.outrigger.engine.ports.DocumentStore;
import dev.outrigger.engine.ports.DocumentStore.Document;
import dev.outrigger.engine.ports.HistoryStore;
import dev.outrigger.engine.ports.HistoryStore.PageId;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.enhanced.dynamodb.DynamoDbEnhancedClient;
import software.amazon.awssdk.enhanced.dynamodb.DynamoDbTable;
import software.amazon.awssdk.enhanced.dynamodb.Expression;
import software.amazon.awssdk.enhanced.dynamodb.model.PutItemEnhancedRequest;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.DynamoDbClientBuilder;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;

/** One cluster's state document as one item of a table whose partition key is the string {@code cluster}. */
public final class DynamoDbDocumentStore implements DocumentStore, Diagnosable {
    private static final String READ = "dynamodb:GetItem";
    private static final String WRITE = "dynamodb:PutItem";

    private final DynamoDbClient client;
    private final String table;
    private final String cluster;
    private final Supplier<Optional<String>> account;

    /** The client may be shared between clusters. The caller closes it. */
    public DynamoDbDocumentStore(DynamoDbClient client, String table, String cluster) {
        this(client, table, cluster, Optional::empty);
    }

    /** As the other, with error messages that name the account. {@code account} is called only for those. */
    public DynamoDbDocumentStore(
            DynamoDbClient client, String table, String cluster, Supplier<Optional<String>> account) {
        this.account = account;
        this.client = client;
        this.table = table;
        this.cluster = cluster;
    }

    /** Builds a client. {@code sdk} may set the region, credentials or endpoint; the SDK's defaults supply the rest. */
    public static DynamoDbClient client(Consumer<AwsClientBuilder<?, ?>> sdk) {
        DynamoDbClientBuilder builder = DynamoDbClient.builder().httpClientBuilder(UrlConnectionHttpClient.builder());
        sdk.accept(builder);
        try {
            return builder.build();
        } catch (SdkException failure) {
            throw new BadInputException(
                    String.valueOf(failure.getMessage()).contains("Unable to load region")
                            ? "no AWS region is set: set AWS_REGION, or give the profile a region"
                            : "cannot set up DynamoDB: " + failure.getMessage(),
                    failure);
        }
    }

    @Override
    public Optional<Document> read(Deadline deadline) {
        StateItem item = get(cluster, deadline);
        if (item == null) {
            return Optional.empty();
        }
        if (item.version == null || item.document == null) {
            throw new BadInputException(location() + " is not an Outrigger state document, and was left as it is. "
                    + "Use another table, or delete the item to reset the state.");
        }
        return Optional.of(new Document(item.document.asByteArray(), item.version));
    }

    @Override
    public Optional<String> replace(@Nullable String expected, byte[] bytes, Deadline deadline) {
        return replace(cluster, expected, bytes, null, deadline);
    }

    /** The pages are further items of the table. Its time to live, on the attribute {@code expires}, deletes them. */
    @Override
    public HistoryStore history() {
        return new HistoryStore() {
            @Override
            public Optional<Document> read(PageId page, Deadline deadline) {
                return Optional.ofNullable(get(keyOf(page), deadline))
                        .map(item -> new Document(
                                item.document == null ? new byte[0] : item.document.asByteArray(),
                                String.valueOf(item.version)));
            }

            @Override
            public Optional<String> replace(
                    PageId page, @Nullable String expected, byte[] bytes, Duration retention, Deadline deadline) {
                return DynamoDbDocumentStore.this.replace(
                        keyOf(page), expected, bytes, page.expiry(retention).getEpochSecond(), deadline);
            }
        };
    }

    private String keyOf(HistoryStore.PageId page) {
        return cluster + "/history/" + page;
    }

    private @Nullable StateItem get(String key, Deadline deadline) {
        try {
            return items(deadline)
                    .getItem(
                            request -> request.key(by -> by.partitionValue(key)).consistentRead(true));
        } catch (SdkException failure) {
            throw translate(READ, key, failure);
        }
    }

    private Optional<String> replace(
            String key, @Nullable String expected, byte[] bytes, @Nullable Long expires, Deadline deadline) {
        String version = UUID.randomUUID().toString();
        // The new version also satisfies the condition, because the SDK retries a write whose response was lost.
        Expression.Builder condition = Expression.builder()
                .putExpressionName("#version", StateItem.VERSION)
                .putExpressionValue(":new", AttributeValue.fromS(version));
        if (expected == null) {
            condition
                    .expression("attribute_not_exists(#key) OR #version = :new")
                    .putExpressionName("#key", StateItem.KEY);
        } else {
            condition
                    .expression("#version = :expected OR #version = :new")
                    .putExpressionValue(":expected", AttributeValue.fromS(expected));
        }
        StateItem item = StateItem.of(key, version, SdkBytes.fromByteArray(bytes));
        item.expires = expires;
        return put(item, condition.build(), deadline) ? Optional.of(version) : Optional.empty();
    }

    @Override
    public String location() {
        return locationOf(cluster);
    }

    private String locationOf(String key) {
        return "item '" + key + "' of DynamoDB table " + table;
    }

    @Override
    public List<Check> diagnose(Deadline deadline) {
        // IAM is checked before the condition, so a write whose condition is always false tests the permission safely.
        Expression never = Expression.builder()
                .expression("attribute_exists(#key) AND attribute_not_exists(#version) AND #version = :none")
                .putExpressionName("#key", StateItem.KEY)
                .putExpressionName("#version", StateItem.VERSION)
                .putExpressionValue(":none", AttributeValue.fromS("none"))
                .build();
        StateItem probe = StateItem.of(cluster, "none", SdkBytes.fromUtf8String("none"));
        return List.of(check(READ, () -> read(deadline)), check(WRITE, () -> put(probe, never, deadline)));
    }

    private Check check(String action, Runnable call) {
        try {
            call.run();
            return Check.passed(action, location());
        } catch (BadInputException | ServiceException failure) {
            return Check.failed(
                    action,
                    String.valueOf(failure.getMessage()),
                    failure instanceof BadInputException
                            ? "Allow " + action + " on table " + table + ", whose partition key must be the string '"
                                    + StateItem.KEY + "'."
                            : "Check the credentials and the network path; from a VPC, DynamoDB needs NAT or a gateway endpoint.");
        }
    }

    private boolean put(StateItem item, Expression condition, Deadline deadline) {
        try {
            items(deadline)
                    .putItem(PutItemEnhancedRequest.builder(StateItem.class)
                            .item(item)
                            .conditionExpression(condition)
                            .build());
            return true;
        } catch (ConditionalCheckFailedException conflict) {
            return false;
        } catch (SdkException failure) {
            throw translate(WRITE, String.valueOf(item.cluster), failure);
        }
    }

    private DynamoDbTable<StateItem> items(Deadline deadline) {
        return DynamoDbEnhancedClient.builder()
                .dynamoDbClient(new TimedClient(client, deadline))
                .extensions(List.of())
                .build()
                .table(table, StateItem.SCHEMA);
    }

    private RuntimeException translate(String action, String key, SdkException failure) {
        String call = action + " on " + locationOf(key) + " in "
                + client.serviceClientConfiguration().region();
        if (!(failure instanceof AwsServiceException error)) {
            return String.valueOf(failure.getMessage()).contains("Unable to load credentials")
                    ? new BadInputException("cannot sign in to AWS for " + call + ": " + failure.getMessage(), failure)
                    : new ServiceException(call + " failed: " + failure.getMessage(), failure);
        }
        String code = Objects.requireNonNullElse(error.awsErrorDetails().errorCode(), "HTTP " + error.statusCode());
        // A signature error goes on to quote the signed request, session token included. So its cause is omitted too.
        String message = Objects.requireNonNullElse(error.awsErrorDetails().errorMessage(), "")
                .replaceFirst("(?is)\\s*(The Canonical String|x-amz-security-token).*", "");
        Optional<String> owner = error.statusCode() < 500 ? account.get() : Optional.empty();
        String failed = call + owner.map(id -> " of account " + id).orElse("") + " failed: " + code
                + (message.isEmpty() ? "" : ": " + message);
        return switch (code) {
            case "AccessDeniedException", "ValidationException" -> new BadInputException(failed, failure);
            case "ResourceNotFoundException" ->
                new BadInputException("DynamoDB table " + table + " does not exist; " + failed, failure);
            case "UnrecognizedClientException", "InvalidSignatureException", "ExpiredTokenException" ->
                new BadInputException(failed + "; check the AWS credentials");
            default -> new ServiceException(failed, failure);
        };
    }
}
