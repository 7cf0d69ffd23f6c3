package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.Backend;
import dev.hotmemory.contract.BackendContract;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedContractTest extends BackendContract {
    @TempDir
    Path folder;

    @Override
    protected Supplier<Backend> newStorage() {
        return () -> EmbeddedBackend.at(folder.resolve("memory.db"));
    }
}
