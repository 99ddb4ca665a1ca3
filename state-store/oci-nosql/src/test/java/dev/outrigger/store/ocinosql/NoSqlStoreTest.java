package dev.outrigger.store.ocinosql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Check;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.DocumentStore;
import dev.outrigger.engine.ports.HistoryStore;
import dev.outrigger.oci.OciSession;
import dev.outrigger.testbed.contract.DocumentStoreContract;
import dev.outrigger.testbed.oci.FakeOci;
import dev.outrigger.testbed.oci.FakeTable;
import dev.outrigger.testbed.oci.OciReply;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NoSqlStoreTest {
    private static final byte[] BYTES = "state".getBytes(UTF_8);

    @AutoClose
    private final FakeOci oci = new FakeOci();

    private final Deadline deadline = Deadline.after(Duration.ofMinutes(2));
    private OciSession session;
    private FakeTable table;
    private NoSqlStore store;

    @BeforeEach
    void signIn(@TempDir Path folder) {
        session = OciSession.ofResourcePrincipal(oci.resourcePrincipal(folder));
        table = oci.tenancy().table("state");
        store = new NoSqlStore(session, table.id());
    }

    abstract class InDialect extends DocumentStoreContract {
        private final FakeTable.Dialect dialect;

        InDialect(FakeTable.Dialect dialect) {
            this.dialect = dialect;
        }

        @Override
        protected DocumentStore open(String cluster) {
            return new NoSqlStore(
                    session, oci.tenancy().table(cluster).withDialect(dialect).id());
        }

        @Override
        protected void delete(String cluster) {
            oci.tenancy().table(cluster).clear();
        }
    }

    @Nested
    class WhenFailedConditionsAreInTheBody extends InDialect {
        WhenFailedConditionsAreInTheBody() {
            super(FakeTable.Dialect.IN_BODY);
        }
    }

    @Nested
    class WhenFailedConditionsAreStatusCodes extends InDialect {
        WhenFailedConditionsAreStatusCodes() {
            super(FakeTable.Dialect.BY_STATUS);
        }
    }

    @Test
    void aMissingTableIsNotAnEmptyOne() {
        NoSqlStore elsewhere = new NoSqlStore(session, table.id() + "x");

        assertThatThrownBy(() -> elsewhere.read(deadline))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll(table.id() + "x", "to read nosql-tables in compartment");
    }

    @Test
    void aWriteWithoutPermissionNamesThePolicy() {
        String version = store.replace(null, BYTES, deadline).orElseThrow();
        oci.deny("use nosql-rows");

        assertThatThrownBy(() -> store.replace(version, BYTES, deadline))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("to use nosql-rows in compartment");
    }

    @Test
    void aThrottledWriteIsSentAgain() {
        oci.failOnce("UpdateRow", OciReply.THROTTLED);

        assertThat(store.replace(null, BYTES, deadline)).isPresent();
    }

    @Test
    void aWriteWhoseResponseIsLostIsAFailureAndNotAConflict() {
        oci.failOnceAfterEffect("UpdateRow", OciReply.HANG_UP);

        assertThatThrownBy(() -> store.replace(null, BYTES, deadline)).isInstanceOf(ServiceException.class);
        assertThat(oci.calls("UpdateRow")).hasSize(1);
    }

    @Test
    void aForeignRowIsReportedWithAFix() {
        table.store("state", "not Base64!");

        assertThatThrownBy(() -> store.read(deadline))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll(table.id(), "delete the row");
    }

    @Test
    void storesTheLargestDocumentAndRejectsALargerOneLocally() {
        String version = store.replace(null, new byte[380_000], deadline).orElseThrow();

        assertThatThrownBy(() -> store.replace(version, new byte[380_001], deadline))
                .hasMessageContaining("limit of 380000");
        assertThat(oci.calls("UpdateRow")).hasSize(1);
    }

    @Test
    void doctorTestsBothPermissionsAndWritesNothing() {
        assertThat(store.diagnose(deadline)).extracting(Check::passed).containsExactly(true, true);
        assertThat(table.isEmpty()).isTrue();

        oci.deny("use nosql-rows");
        assertThat(store.diagnose(deadline)).extracting(Check::passed).containsExactly(true, false);
    }

    @Test
    void aPageOfTheHistoryExpiresAndTheStateDoesNot() {
        store.replace(null, BYTES, deadline);
        store.history()
                .replace(
                        new HistoryStore.PageId(Instant.parse("2026-06-01T03:00:00Z"), 0),
                        null,
                        BYTES,
                        Duration.ofDays(30),
                        deadline);

        assertThat(table.daysToLive()).isEqualTo(Map.of("state", 0, "history-2026-06-01T03.0", 31));
    }
}
