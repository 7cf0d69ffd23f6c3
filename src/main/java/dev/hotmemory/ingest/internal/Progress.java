package dev.hotmemory.ingest.internal;

import org.jspecify.annotations.Nullable;

/**
 * How far a conversation has been stored and extracted.
 *
 * @param last the place of its last turn
 * @param extracted the place up to which facts have been drawn
 * @param claimant the instance that is extracting the next window, or 0
 * @param claimedUntil when that claim lapses, in epoch milliseconds
 */
record Progress(long last, long extracted, long claimant, long claimedUntil) {
    private static final Progress NONE = new Progress(0, 0, 0, 0);

    static Progress parse(@Nullable String stored) {
        if (stored == null) {
            return NONE;
        }
        String[] fields = stored.split(" ", -1);
        return new Progress(
                Long.parseLong(fields[0]),
                Long.parseLong(fields[1]),
                Long.parseLong(fields[2]),
                Long.parseLong(fields[3]));
    }

    String format() {
        return last + " " + extracted + " " + claimant + " " + claimedUntil;
    }

    boolean isPending() {
        return extracted < last;
    }

    boolean isClaimedByOther(long instance, long now) {
        return claimant != 0 && claimant != instance && claimedUntil > now;
    }

    Progress reaching(long place) {
        return new Progress(Math.max(last, place), extracted, claimant, claimedUntil);
    }

    Progress extractedTo(long place) {
        return new Progress(last, place, claimant, claimedUntil);
    }

    Progress claimed(long instance, long until) {
        return new Progress(last, extracted, instance, until);
    }
}
