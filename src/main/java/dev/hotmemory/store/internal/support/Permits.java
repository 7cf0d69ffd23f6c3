package dev.hotmemory.store.internal.support;

import dev.hotmemory.internal.process.CallerThreads;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Limits how many operations run at once. The others wait their turn without holding a thread. */
public final class Permits {
    private final Set<Ticket> waiting = new LinkedHashSet<>();
    private int free;

    public Permits(int count) {
        free = count;
    }

    /** Subscribes to {@code work} once a permit is free, and frees it on any end, a cancel too. */
    public <T> Mono<T> run(Mono<T> work) {
        return Mono.using(this::take, ticket -> ticket.granted.asMono().then(work), this::giveBack);
    }

    private synchronized Ticket take() {
        var ticket = new Ticket();
        if (free > 0) {
            free--;
            ticket.grant();
        } else {
            waiting.add(ticket);
        }
        return ticket;
    }

    private synchronized void giveBack(Ticket ticket) {
        if (waiting.remove(ticket)) {
            return;
        }
        Iterator<Ticket> line = waiting.iterator();
        if (line.hasNext()) {
            CallerThreads.execute(line.next()::grant);
            line.remove();
        } else {
            free++;
        }
    }

    private static final class Ticket {
        private final Sinks.Empty<Void> granted = Sinks.empty();

        void grant() {
            granted.emitEmpty(Sinks.EmitFailureHandler.FAIL_FAST);
        }
    }
}
