package dev.hotmemory.testing;

import reactor.blockhound.BlockHound;
import reactor.blockhound.integration.BlockHoundIntegration;

/** Calls in other libraries that BlockHound takes for blocking. */
public final class HarmlessWaits implements BlockHoundIntegration {
    @Override
    public void applyTo(BlockHound.Builder builder) {
        // The Postgres driver's login reads a nonce from /dev/urandom, which never waits.
        builder.allowBlockingCallsInside("com.ongres.scram.common.ScramFunctions", "nonce");
        // A test's toIterable() takes a lock to wake its reader. An error there would leave the test waiting for good.
        builder.allowBlockingCallsInside(
                "reactor.core.publisher.BlockingIterable$SubscriberIterator", "signalConsumer");
    }
}
