package dev.hotmemory.backend.postgres;

import static dev.hotmemory.backend.postgres.Fixture.adding;
import static dev.hotmemory.backend.postgres.Fixture.keys;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotmemory.backend.Backend;
import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.Committed;
import dev.hotmemory.backend.postgres.FaultyLink.Fault;
import dev.hotmemory.error.OutcomeUnknownException;
import dev.hotmemory.error.UnavailableException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import reactor.test.StepVerifier;

@Timeout(60)
class ConnectionLossTest {
    @RegisterExtension
    final Fixture postgres = new Fixture();

    private FaultyLink link;
    private Backend backend;

    @BeforeEach
    void connect() throws IOException {
        link = new FaultyLink();
        postgres.open();
        backend = postgres.open(postgres.at(link.url()).poolSize(1).timeout(Duration.ofSeconds(2)));
        backend.commit(adding("a")).block();
    }

    @AfterEach
    void disconnect() throws IOException {
        if (link != null) {
            link.close();
        }
    }

    @Test
    void commitWhoseAnswerWasLostIsReportedAsApplied() {
        link.breakNextCommit(Fault.DROP_ANSWER);
        assertThat(backend.commit(adding("b")).block()).isEqualTo(new Committed.Applied(0));
        assertThat(link.hasBroken()).isTrue();
        assertThat(keys(backend)).containsExactly("a", "b");
    }

    @Test
    void erasureWhoseAnswerWasLostStillReportsItsCount() {
        link.breakNextCommit(Fault.DROP_ANSWER);
        assertThat(backend.commit(new Commit(List.of(Fixture.ALICE), List.of(), List.of(), null))
                        .block())
                .isEqualTo(new Committed.Applied(1));
        assertThat(link.hasBroken()).isTrue();
    }

    @Test
    void commitThatNeverArrivedIsUnavailableAndCanBeSentAgain() {
        link.breakNextCommit(Fault.DROP_REQUEST);
        StepVerifier.create(backend.commit(adding("b"))).verifyError(UnavailableException.class);
        assertThat(backend.commit(adding("b")).block()).isEqualTo(new Committed.Applied(0));
    }

    @Test
    void commitReportedAsFailedCannotLandLater() throws InterruptedException {
        link.breakNextCommit(Fault.DELIVER_LATE);
        StepVerifier.create(backend.commit(adding("b"))).verifyError(UnavailableException.class);
        link.deliverLate();
        assertThat(keys(backend)).containsExactly("a");
    }

    @Test
    void silentConnectionIsReplaced() {
        link.breakNextCommit(Fault.GO_SILENT);
        StepVerifier.create(backend.commit(adding("b"))).verifyError(UnavailableException.class);
        assertThat(backend.commit(adding("c")).block()).isEqualTo(new Committed.Applied(0));
        assertThat(keys(backend)).containsExactly("a", "c");
    }

    @Test
    void outcomeIsUnknownWhileTheServerStaysAway() {
        link.breakNextCommit(Fault.DROP_ANSWER_AND_GO_DOWN);
        StepVerifier.create(backend.commit(adding("b"))).verifyError(OutcomeUnknownException.class);
        link.comeBack();
        assertThat(backend.commit(adding("c")).block()).isEqualTo(new Committed.Applied(0));
        assertThat(keys(backend)).containsExactly("a", "b", "c");
    }

    @Test
    void commitIsOneRoundTrip() {
        int before = link.roundTrips();
        backend.commit(adding("b")).block();
        assertThat(link.roundTrips() - before).isEqualTo(1);
    }
}
