package dev.outrigger.store.dynamodb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Check;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.DocumentStore.Document;
import dev.outrigger.engine.ports.HistoryStore;
import dev.outrigger.testbed.aws.AwsCall;
import dev.outrigger.testbed.aws.AwsEmulator;
import dev.outrigger.testbed.aws.AwsReply;
import dev.outrigger.testbed.contract.DocumentStoreContract;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

class DynamoDbDocumentStoreTest extends DocumentStoreContract {
    @RegisterExtension
    static final AwsEmulator AWS = new AwsEmulator();

    private static final byte[] TEXT = "text".getBytes(UTF_8);

    private final String table = "state-" + UUID.randomUUID();
    private final DynamoDbClient client = DynamoDbDocumentStore.client(sdk -> {
        sdk.region(Region.of(AwsEmulator.REGION));
        sdk.credentialsProvider(() -> AwsBasicCredentials.create(AwsEmulator.KEY, AwsEmulator.KEY));
        sdk.endpointOverride(AWS.endpoint());
    });

    @BeforeEach
    void createTable() {
        AWS.account().createStateTable(table);
    }

    @Override
    protected DynamoDbDocumentStore open(String cluster) {
        return new DynamoDbDocumentStore(client, table, cluster);
    }

    @Override
    protected void delete(String cluster) {
        client.deleteItem(request -> request.tableName(table).key(Map.of("cluster", AttributeValue.fromS(cluster))));
    }

    @Test
    void readsAreStronglyConsistent() {
        open("a").read(deadline);

        assertThat(AWS.proxy().calls())
                .singleElement()
                .extracting(AwsCall::body)
                .asString()
                .contains("\"ConsistentRead\":true");
    }

    @Test
    void aWriteThatIsRetriedAfterItSucceededStillSucceeds() {
        String version = null;
        for (int write = 0; write < 2; write++) {
            AWS.proxy().once("PutItem", (call, forward) -> {
                forward.call();
                return AwsReply.error(call, 500, "InternalServerError", "lost");
            });
            version = open("a").replace(version, TEXT, deadline).orElseThrow();
        }

        assertThat(AWS.proxy().calls()).hasSize(4);
        assertThat(open("a").read(deadline).map(Document::version)).contains(version);
    }

    @Test
    void aCallThatHangsTimesOutAtTheDeadline() {
        AWS.proxy().hang("GetItem");

        assertThatThrownBy(() -> open("a").read(Deadline.after(Duration.ofMillis(500))))
                .isInstanceOf(ServiceException.class)
                .hasMessageContaining(table);
    }

    @Test
    void aMissingTableAndAForeignItemAreBadInput() {
        client.putItem(request -> request.tableName(table).item(Map.of("cluster", AttributeValue.fromS("a"))));

        assertThatThrownBy(() -> new DynamoDbDocumentStore(client, "absent", "a").read(deadline))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("table absent does not exist");
        assertThatThrownBy(() -> open("a").read(deadline))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("not an Outrigger state document");
        assertThat(open("a").replace(null, TEXT, deadline)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "AccessDeniedException, not authorized, not authorized",
        "ExpiredTokenException, The token is expired, The token is expired",
        "InvalidSignatureException, No match. The Canonical String was hunter2, No match."
    })
    void aRefusalNamesTheActionRegionAccountAndTheMessageOfAws(String code, String message, String shown) {
        AWS.proxy().always("GetItem", (call, forward) -> AwsReply.error(call, 400, code, message));

        assertThatThrownBy(() ->
                        new DynamoDbDocumentStore(client, table, "a", () -> Optional.of("123456789012")).read(deadline))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("dynamodb:GetItem", "us-east-1 of account 123456789012", code + ": " + shown)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void diagnosisChangesNothing() {
        String version = open("a").replace(null, TEXT, deadline).orElseThrow();

        assertThat(open("a").diagnose(deadline)).hasSize(2).allMatch(Check::passed);
        assertThat(open("b").diagnose(deadline)).hasSize(2).allMatch(Check::passed);

        assertThat(open("a").read(deadline).map(Document::version)).contains(version);
        assertThat(open("b").read(deadline)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"GetItem", "PutItem"})
    void diagnosisNamesAMissingPermission(String action) {
        AWS.proxy().always(action, (call, forward) -> AwsReply.denied(call));

        assertThat(open("a").diagnose(deadline))
                .filteredOn(check -> !check.passed())
                .singleElement()
                .extracting(Check::remedy)
                .asString()
                .contains("dynamodb:" + action, table);
    }

    @Test
    void aPageOfTheHistoryExpiresAndTheStateDoesNot() {
        open("prod").replace(null, TEXT, deadline);
        open("prod")
                .history()
                .replace(
                        new HistoryStore.PageId(Instant.parse("2026-06-01T03:00:00Z"), 0),
                        null,
                        TEXT,
                        Duration.ofDays(30),
                        deadline);

        assertThat(client.scan(request -> request.tableName(table)).items())
                .extracting(
                        item -> item.get("cluster").s(),
                        item -> item.containsKey("expires")
                                ? Instant.ofEpochSecond(
                                        Long.parseLong(item.get("expires").n()))
                                : null)
                .containsExactlyInAnyOrder(
                        tuple("prod", null),
                        tuple("prod/history/2026-06-01T03.0", Instant.parse("2026-07-01T04:00:00Z")));
    }
}
