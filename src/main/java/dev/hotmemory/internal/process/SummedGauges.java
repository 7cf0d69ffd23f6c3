package dev.hotmemory.internal.process;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;

/** Gauges that add up the memories on a registry, which would otherwise report only the first to ask for a name. */
public final class SummedGauges {
    private static final Map<Name, Sum> SUMS = new HashMap<>();

    private record Name(MeterRegistry registry, String name) {}

    private record Sum(Gauge gauge, Set<LongSupplier> parts) {}

    private SummedGauges() {}

    /** Adds a part to the gauge of this name, until the result is disposed of. */
    public static synchronized Disposable add(
            MeterRegistry registry, String name, @Nullable String unit, LongSupplier part) {
        var key = new Name(registry, name);
        SUMS.computeIfAbsent(key, first -> register(registry, name, unit))
                .parts()
                .add(part);
        return () -> remove(key, part);
    }

    private static Sum register(MeterRegistry registry, String name, @Nullable String unit) {
        Set<LongSupplier> parts = ConcurrentHashMap.newKeySet();
        Gauge gauge = Gauge.builder(
                        name,
                        () -> parts.stream().mapToLong(LongSupplier::getAsLong).sum())
                .baseUnit(unit)
                .register(registry);
        return new Sum(gauge, parts);
    }

    private static synchronized void remove(Name key, LongSupplier part) {
        Sum sum = SUMS.get(key);
        if (sum != null && sum.parts().remove(part) && sum.parts().isEmpty()) {
            SUMS.remove(key);
            key.registry().remove(sum.gauge());
        }
    }
}
