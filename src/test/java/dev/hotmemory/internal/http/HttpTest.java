package dev.hotmemory.internal.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.http.HttpFailure.Stage;
import dev.hotmemory.internal.http.ScriptedServer.Reply;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import reactor.test.StepVerifier;

@Timeout(30)
class HttpTest {
    private final ScriptedServer server = new ScriptedServer();
    private final Http http = new Http(1000);

    @AfterEach
    void stop() {
        server.close();
    }

    private Request request(String method, String path) {
        return Request.of(method, server.uri(path), Duration.ofSeconds(10));
    }

    private void assertFails(Request request, Stage stage) {
        StepVerifier.create(http.send(request)).verifyErrorSatisfies(error -> {
            assertThat(((HttpFailure) error).stage()).isEqualTo(stage);
            assertThat(error).hasNoCause().hasMessageNotContaining("secret");
        });
    }

    @Test
    void sendsTheAddressUnchangedWithAnExactLength() {
        server.reply(Reply.of(200, "{\"a\":1}").withHeader("ETag", "\"x\""));
        String path = "/a%2Fb//c?sig=x%2By%3D&empty=";

        Response response =
                http.send(request("PUT", path).withBody(new byte[3])).block();

        assertThat(response.json().path("a").asInt()).isEqualTo(1);
        assertThat(response.header("etag")).contains("\"x\"");
        assertThat(server.received().get(0).uri()).isEqualTo(path);
        assertThat(server.received().get(0).headers())
                .containsEntry("content-length", "3")
                .doesNotContainKeys("transfer-encoding", "content-type");
    }

    @Test
    void followsNoRedirect() {
        server.reply(Reply.of(307, "<html>").withHeader("Location", server.url() + "/elsewhere"));

        Response response = http.send(request("GET", "/")).block();

        assertThat(response.status()).isEqualTo(307);
        assertThat(response.json().isMissingNode()).isTrue();
        assertThat(server.received()).hasSize(1);
    }

    @Test
    void refusesAnAnswerOverTheLimit() {
        server.reply(Reply.of(200, "secret".repeat(200)));
        assertFails(request("GET", "/"), Stage.TOO_LARGE);
    }

    @Test
    void doesNotResendOnAPooledConnectionThatBreaks() {
        server.reply(Reply.of(200, ""), Reply.drop(), Reply.of(200, ""));
        http.send(request("GET", "/")).block();

        assertFails(request("POST", "/?secret").withBody(new byte[1]), Stage.NO_ANSWER);

        assertThat(server.received()).hasSize(2);
        assertThat(http.send(request("GET", "/")).block().status()).isEqualTo(200);
    }

    @Test
    void timesOut() {
        server.reply(Reply.of(200, "").after(Duration.ofSeconds(20)));
        assertFails(request("GET", "/?secret").within(Duration.ofMillis(100)), Stage.NO_ANSWER);
    }

    @Test
    void knowsThatARefusedConnectionSentNothing() {
        server.close();
        assertFails(request("GET", "/?secret"), Stage.NOT_SENT);
    }

    @Test
    void refusesBadHeadersAndAddressesWithoutQuotingThem() {
        assertThatThrownBy(() -> request("GET", "/").withHeader("Authorization", "secret\r\nX: y"))
                .isInstanceOf(RefusedException.class)
                .hasMessageNotContaining("secret");
        for (String url : List.of("http://a b/secret", "ftp://secret", "https://user:secret@host", "secret")) {
            assertThatThrownBy(() -> Request.address(url, "address"))
                    .isInstanceOf(RefusedException.class)
                    .hasMessageNotContaining("secret");
        }
    }
}
