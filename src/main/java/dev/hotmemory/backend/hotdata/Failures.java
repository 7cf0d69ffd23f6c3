package dev.hotmemory.backend.hotdata;

import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.internal.http.HttpFailure;
import java.util.function.Predicate;
import reactor.util.retry.Retry;

/** What the service's failures mean. */
final class Failures {
    /** A job or a query run ended without success. */
    static final class JobFailed extends RuntimeException {
        private static final long serialVersionUID = 1;

        /** Jobs fail with text alone, so a passing cause cannot be told from a lasting one. */
        static final Retry AGAIN = Retry.max(2)
                .filter(JobFailed.class::isInstance)
                .onRetryExhaustedThrow((spec, signal) -> signal.failure());

        JobFailed(String what, String status) {
            super("A Hotdata " + what + " ended as " + status, null, true, false);
        }
    }

    private Failures() {}

    static boolean isLocked(HttpFailure failure) {
        return failure.status() == 409 && failure.code().equals("RESOURCE_LOCKED");
    }

    /** Whether the service said "not now", which it does before any work. */
    static boolean isBusy(Throwable error) {
        return error instanceof HttpFailure failure && (isLocked(failure) || failure.status() == 429);
    }

    static Predicate<Throwable> status(int status) {
        return error -> error instanceof HttpFailure failure && failure.status() == status;
    }

    /** Whether a write that failed so is known to have changed nothing. */
    static boolean isHarmless(HttpFailure failure) {
        return failure.stage() == HttpFailure.Stage.NOT_SENT
                || (failure.stage() == HttpFailure.Stage.ANSWERED && !failure.isOutage());
    }

    static UnavailableException malformed(String missing) {
        return new UnavailableException("Hotdata's answer lacks " + missing);
    }

    /** The error for a call that changed nothing. */
    static Throwable translate(Throwable error) {
        if (error instanceof JobFailed) {
            return new UnavailableException(String.valueOf(error.getMessage()));
        }
        if (!(error instanceof HttpFailure failure)) {
            return error;
        }
        String what = " (" + failure.getMessage() + ")";
        if (isBusy(failure)) {
            return new OverloadedException("Hotdata is busy" + what, failure.retryAfter(), failure);
        }
        if (failure.isOutage() || failure.stage() != HttpFailure.Stage.ANSWERED) {
            return new UnavailableException("Hotdata is unavailable" + what, failure);
        }
        String reason = switch (failure.status()) {
            case 401 -> "Hotdata does not accept the API key";
            case 403 -> "The Hotdata API key lacks a permission";
            case 404 -> "Hotdata has no such workspace or database";
            default -> "Hotdata refused a request";
        };
        return new RefusedException(reason + what, failure);
    }
}
