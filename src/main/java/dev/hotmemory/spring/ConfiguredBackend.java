package dev.hotmemory.spring;

import dev.hotmemory.backend.Backend;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.backend.hotdata.HotdataBackend;
import dev.hotmemory.backend.postgres.PostgresBackend;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.spring.HotmemoryProperties.BackendType;
import io.r2dbc.spi.ConnectionFactory;
import java.nio.file.Path;
import java.util.Optional;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.unit.DataSize;

/** Builds the backend that the properties describe. */
final class ConfiguredBackend {
    private ConfiguredBackend() {}

    static Backend of(HotmemoryProperties properties, BeanFactory beans) {
        return switch (type(properties)) {
            case EMBEDDED -> embedded(properties.embedded());
            case IN_MEMORY -> EmbeddedBackend.inMemory();
            case POSTGRES -> postgres(properties.postgres(), beans);
            case HOTDATA -> hotdata(properties.hotdata());
        };
    }

    /** Someone who names a database does not want a local file. */
    private static BackendType type(HotmemoryProperties properties) {
        if (properties.backend() != null) {
            return properties.backend();
        }
        boolean postgres = properties.postgres().url() != null;
        boolean hotdata = properties.hotdata().name() != null;
        RefusedException.require(!(postgres && hotdata), "Set hotmemory.backend: Postgres and Hotdata are both set up");
        if (postgres) {
            return BackendType.POSTGRES;
        }
        return hotdata ? BackendType.HOTDATA : BackendType.EMBEDDED;
    }

    private static Backend embedded(HotmemoryProperties.Embedded settings) {
        EmbeddedBackend.Builder builder = EmbeddedBackend.builder().file(Path.of(settings.path()));
        Optional.ofNullable(settings.cacheSize()).map(DataSize::toBytes).ifPresent(builder::cacheBytes);
        return builder.build();
    }

    private static Backend postgres(HotmemoryProperties.Postgres settings, BeanFactory beans) {
        String url = settings.url();
        RefusedException.require(
                url != null
                        || (ClassUtils.isPresent("io.r2dbc.spi.ConnectionFactory", null)
                                && beans.getBeanProvider(ConnectionFactory.class)
                                                .getIfAvailable()
                                        != null),
                "Set hotmemory.postgres.url, or declare a ConnectionFactory bean");
        PostgresBackend.Builder builder = url == null
                ? PostgresBackend.builderOn(beans.getBean(ConnectionFactory.class))
                : PostgresBackend.builder(url);
        Optional.ofNullable(settings.cacheSize()).map(DataSize::toBytes).ifPresent(builder::cacheBytes);
        return builder.schema(settings.schema()).build();
    }

    private static Backend hotdata(HotmemoryProperties.Hotdata settings) {
        HotdataBackend.Builder builder = HotdataBackend.builder();
        Optional.ofNullable(settings.name()).ifPresent(builder::name);
        Optional.ofNullable(settings.apiKey()).ifPresent(builder::apiKey);
        Optional.ofNullable(settings.workspace()).ifPresent(builder::workspace);
        Optional.ofNullable(settings.url()).ifPresent(builder::url);
        return builder.build();
    }
}
