package dev.hotmemory.value;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The times of a record that a {@link Filter} can bound. */
public enum TimeField {
    VALID_FROM,
    VALID_UNTIL,
    CREATED_AT,
    EXPIRED_AT;

    public @Nullable Instant of(MemoryRecord record) {
        return switch (this) {
            case VALID_FROM -> record.validFrom();
            case VALID_UNTIL -> record.validUntil();
            case CREATED_AT -> record.createdAt();
            case EXPIRED_AT -> record.expiredAt();
        };
    }
}
