package dev.hotmemory.backend.hotdata;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.error.ClosedException;
import dev.hotmemory.error.RefusedException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** This process's right to write, as a succession of {@link Tenure}s. */
final class Lease {
    /**
     * The lease's times.
     *
     * @param term how long a claim lasts unless it is renewed
     * @param margin the longest that a request is taken to need to have its effect, once we have lost sight of it
     * @param idle how long an unused lease is kept
     */
    record Times(Duration term, Duration margin, Duration idle) {
        static final Times DEFAULT = new Times(Duration.ofSeconds(30), Duration.ofSeconds(10), Duration.ofSeconds(3));

        Times {
            RefusedException.require(
                    margin.toMillis() > 0 && !idle.isNegative() && term.compareTo(margin.multipliedBy(2)) >= 0,
                    "A lease needs a positive margin, a term of at least twice that, and an idle time of zero or more");
        }

        /** How often a writer looks whether its turn has come or its renewal is due. */
        Duration poll() {
            return term.dividedBy(100);
        }
    }

    private final Claims claims;
    private final Settings settings;
    private @Nullable Tenure current;
    private boolean closed;

    Lease(Claims claims, Settings settings) {
        this.claims = claims;
        this.settings = settings;
    }

    Claims claims() {
        return claims;
    }

    /**
     * Runs work as a user of a tenure. The work learns from {@link Tenure#read} when the lease is held.
     *
     * @param earlier the tenure to go on with if it lasts
     */
    <T> Mono<T> use(@Nullable Tenure earlier, Function<Tenure, Mono<T>> work) {
        return Mono.defer(() -> {
            boolean resumed = earlier != null && earlier.resume();
            Tenure tenure = resumed ? requireNonNull(earlier) : current();
            return resumed || tenure.enter()
                    ? Mono.using(() -> tenure, work, Tenure::leave)
                    : tenure.over().then(use(null, work));
        });
    }

    private synchronized Tenure current() {
        if (closed) {
            throw new ClosedException();
        }
        if (current == null || current.isOver()) {
            current = new Tenure(claims, settings.lease(), settings.patience());
        }
        return current;
    }

    /** Gives the lease up. If that fails or is slow, the claim expires. */
    Mono<Void> close() {
        return Mono.defer(() -> last().map(Tenure::close).orElse(Mono.empty()))
                .timeout(settings.lease().margin(), Mono.empty());
    }

    private synchronized Optional<Tenure> last() {
        closed = true;
        return Optional.ofNullable(current);
    }
}
