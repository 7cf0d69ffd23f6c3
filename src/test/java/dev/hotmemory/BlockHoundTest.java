package dev.hotmemory;

import org.junit.jupiter.api.Test;
import reactor.blockhound.BlockingOperationError;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

class BlockHoundTest {
    @Test
    void aSleepOnANonBlockingThreadIsCaught() {
        Mono<Integer> sleeper = Mono.fromCallable(() -> {
            Thread.sleep(1);
            return 1;
        });

        StepVerifier.create(sleeper.subscribeOn(Schedulers.parallel())).verifyError(BlockingOperationError.class);
    }
}
