package dev.hotmemory.backend.postgres;

import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactory;
import reactor.core.publisher.Mono;

/** Where connections come from. */
interface Connections {
    /** The application's factory, which stays open. */
    static Connections borrowed(ConnectionFactory factory) {
        return () -> Mono.from(factory.create());
    }

    Mono<Connection> acquire();

    default Mono<Void> close() {
        return Mono.empty();
    }
}
