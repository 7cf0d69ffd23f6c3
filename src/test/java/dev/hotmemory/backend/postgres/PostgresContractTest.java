package dev.hotmemory.backend.postgres;

import dev.hotmemory.backend.Backend;
import dev.hotmemory.contract.BackendContract;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.RegisterExtension;

class PostgresContractTest extends BackendContract {
    @RegisterExtension
    final Fixture postgres = new Fixture();

    @Override
    protected Supplier<Backend> newStorage() {
        return () -> postgres.build(postgres.at(TestServer.url()));
    }
}
