package dev.hotmemory.backend.postgres;

import dev.hotmemory.error.RefusedException;
import io.r2dbc.pool.ConnectionPool;
import io.r2dbc.pool.ConnectionPoolConfiguration;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactories;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.ConnectionFactoryOptions;
import io.r2dbc.spi.Option;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The pool behind a URL, made on first use. */
final class OwnPool implements Connections {
    private static final String BAD_URL =
            "A Postgres URL looks like r2dbc:postgresql://user:password@host:5432/database,"
                    + " with special characters percent-encoded, and only options that the driver knows";

    private final ConnectionFactoryOptions options;
    private final int size;
    private volatile @Nullable ConnectionPool pool;

    OwnPool(String url, int size, Duration timeout) {
        RefusedException.require(url.matches("(?s)r2dbcs?:(pool:)?postgres(ql)?:.*"), BAD_URL);
        try {
            options = ConnectionFactoryOptions.builder()
                    .option(ConnectionFactoryOptions.CONNECT_TIMEOUT, timeout)
                    .option(Option.valueOf("applicationName"), "hotmemory")
                    .option(Option.valueOf("tcpKeepAlive"), true)
                    .from(ConnectionFactoryOptions.parse(url))
                    .build();
        } catch (RuntimeException e) { // Its message would quote the password.
            throw new RefusedException(BAD_URL);
        }
        this.size = size;
    }

    @Override
    public Mono<Connection> acquire() {
        ConnectionPool made = pool;
        // Finding the driver reads the class path, and the first connection loads Netty.
        return made != null
                ? made.create()
                : Mono.defer(() -> make().create()).subscribeOn(Schedulers.boundedElastic());
    }

    private synchronized ConnectionPool make() {
        ConnectionPool made = pool;
        if (made == null) {
            ConnectionFactory factory = factory();
            made = factory instanceof ConnectionPool fromUrl
                    ? fromUrl
                    : new ConnectionPool(ConnectionPoolConfiguration.builder(factory)
                            .initialSize(0)
                            .maxSize(size)
                            .acquireRetry(size) // After a restart, every idle connection is dead.
                            .maxIdleTime(Duration.ofMinutes(4)) // Load balancers drop idle ones silently.
                            .build());
            pool = made;
        }
        return made;
    }

    private ConnectionFactory factory() {
        try {
            return ConnectionFactories.get(options);
        } catch (RuntimeException e) { // Its message may quote the options.
            throw new RefusedException(BAD_URL);
        }
    }

    @Override
    public Mono<Void> close() {
        return Mono.defer(() -> {
            ConnectionPool made = pool;
            return made == null
                    ? Mono.empty()
                    : made.disposeLater().onErrorComplete(); // A broken connection fails to close.
        });
    }
}
