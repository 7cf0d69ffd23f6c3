package dev.hotmemory.internal.http;

import io.netty.handler.timeout.ReadTimeoutException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import javax.net.ssl.SSLHandshakeException;

/**
 * A request that got no answer, or an unwanted one. It holds no path, header or body, so it can be the cause of an error
 * that a user sees.
 */
public final class HttpFailure extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final Pattern CODE = Pattern.compile("[A-Za-z_]{1,64}");

    /** How far the request got. */
    public enum Stage {
        /** No connection was made, so the server did nothing. */
        NOT_SENT,
        /** It timed out or the connection broke; the server may have done the work. */
        NO_ANSWER,
        /** The answer was over the size limit. */
        TOO_LARGE,
        ANSWERED
    }

    private final Stage stage;
    private final int status;
    private final String code;
    private final Duration retryAfter;

    private HttpFailure(String message, Stage stage, int status, String code, Duration retryAfter) {
        super(message, null, true, false);
        this.stage = stage;
        this.status = status;
        this.code = code;
        this.retryAfter = retryAfter;
    }

    /** For an unwanted status. {@code code} is the service's name for the error, dropped unless it is a plain word. */
    public static HttpFailure of(Response response, String code) {
        String word = CODE.matcher(code).matches() ? code : "";
        String message = ("HTTP " + response.status() + " " + word).strip();
        return new HttpFailure(message, Stage.ANSWERED, response.status(), word, response.retryAfter());
    }

    static HttpFailure tooLarge(int maxBytes) {
        return unanswered("The answer is over the limit of " + maxBytes + " bytes", Stage.TOO_LARGE);
    }

    /** Only a failure to connect keeps its message: that of a decoder, say, would quote what was received. */
    static HttpFailure of(Throwable error) {
        if (error instanceof HttpFailure failure) {
            return failure;
        }
        if (error instanceof ConnectException
                || error instanceof NoRouteToHostException
                || error instanceof UnknownHostException
                || error instanceof SSLHandshakeException) {
            return unanswered("Could not connect: " + error.getMessage(), Stage.NOT_SENT);
        }
        return unanswered(
                error instanceof TimeoutException || error instanceof ReadTimeoutException
                        ? "No answer in time"
                        : "The connection failed with " + error.getClass().getSimpleName(),
                Stage.NO_ANSWER);
    }

    private static HttpFailure unanswered(String message, Stage stage) {
        return new HttpFailure(message, stage, 0, "", Duration.ZERO);
    }

    /** The same failure, with a message that starts with what the request was for. */
    public HttpFailure during(String purpose) {
        return new HttpFailure(purpose + ": " + getMessage(), stage, status, code, retryAfter);
    }

    public Stage stage() {
        return stage;
    }

    /** The status, or 0 without an answer. */
    public int status() {
        return status;
    }

    /** The service's name for the error, or empty. */
    public String code() {
        return code;
    }

    public Duration retryAfter() {
        return retryAfter;
    }

    /** Whether the network or the server failed in a way that may pass: no answer, 408, 425, or a 5xx but 501. */
    public boolean isOutage() {
        return stage == Stage.NOT_SENT
                || stage == Stage.NO_ANSWER
                || status == 408
                || status == 425
                || (status >= 500 && status != 501);
    }
}
