package dev.hotmemory.error;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Not now: a queue is full, a table is locked or a service sheds load. The same call will succeed later. */
public final class OverloadedException extends MemoryException {
    private static final long serialVersionUID = 1;

    private final Duration retryAfter;

    /** It has no stack trace, which would make refusing work dearer than doing it. */
    public OverloadedException(String message) {
        super(message);
        this.retryAfter = Duration.ZERO;
    }

    public OverloadedException(String message, Duration retryAfter, @Nullable Throwable cause) {
        super(message, cause);
        this.retryAfter = retryAfter;
    }

    /** The least wait that the service asked for, or zero. */
    public Duration retryAfter() {
        return retryAfter;
    }

    /** Finds an overload in {@code error}, its causes or its suppressed errors. */
    public static Optional<OverloadedException> within(Throwable error) {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Throwable> open = new ArrayDeque<>(List.of(error));
        for (Throwable next = open.poll(); next != null; next = open.poll()) {
            if (next instanceof OverloadedException overload) {
                return Optional.of(overload);
            }
            if (seen.add(next)) {
                Optional.ofNullable(next.getCause()).ifPresent(open::add);
                Collections.addAll(open, next.getSuppressed());
            }
        }
        return Optional.empty();
    }
}
