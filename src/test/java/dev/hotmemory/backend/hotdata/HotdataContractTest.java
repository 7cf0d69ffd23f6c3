package dev.hotmemory.backend.hotdata;

import dev.hotmemory.backend.Backend;
import dev.hotmemory.contract.BackendContract;
import java.util.function.Supplier;

class HotdataContractTest extends BackendContract {
    @Override
    protected Supplier<Backend> newStorage() {
        StandIn.reset();
        return () -> StandIn.backend("contract");
    }
}
