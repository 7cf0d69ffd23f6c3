package dev.hotmemory.backend.postgres;

import reactor.blockhound.BlockHound;
import reactor.blockhound.integration.BlockHoundIntegration;

/** The driver's login reads a nonce from /dev/urandom, which BlockHound sees as file I/O although it never waits. */
public final class ScramLogin implements BlockHoundIntegration {
    @Override
    public void applyTo(BlockHound.Builder builder) {
        builder.allowBlockingCallsInside("com.ongres.scram.common.ScramFunctions", "nonce");
    }
}
