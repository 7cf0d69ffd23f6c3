package dev.hotmemory.contract;

import dev.hotmemory.backend.Backend;
import java.util.function.Supplier;
import org.junit.jupiter.api.Nested;

/** What every backend must do, seen through the public API. A backend's test extends this and supplies storage. */
public abstract class BackendContract {
    /** New, empty storage for one test. Each call of the supplier gives another backend on that same storage. */
    protected abstract Supplier<Backend> newStorage();

    @Nested
    class Records extends RecordContract {
        Records() {
            super(BackendContract.this::newStorage);
        }
    }

    @Nested
    class Reading extends ReadContract {
        Reading() {
            super(BackendContract.this::newStorage);
        }
    }

    @Nested
    class Searching extends SearchContract {
        Searching() {
            super(BackendContract.this::newStorage);
        }
    }

    @Nested
    class Remembering extends RememberContract {
        Remembering() {
            super(BackendContract.this::newStorage);
        }
    }

    @Nested
    class Capturing extends CaptureContract {
        Capturing() {
            super(BackendContract.this::newStorage);
        }
    }

    @Nested
    class Knowledge extends KnowledgeContract {
        Knowledge() {
            super(BackendContract.this::newStorage);
        }
    }

    @Nested
    class Opening extends OpenContract {
        Opening() {
            super(BackendContract.this::newStorage);
        }
    }

    @Nested
    class Model extends ModelContract {
        Model() {
            super(BackendContract.this::newStorage);
        }
    }

    @Nested
    class Documents extends DocumentContract {
        Documents() {
            super(BackendContract.this::newStorage);
        }
    }

    @Nested
    class Lifecycle extends LifecycleContract {
        Lifecycle() {
            super(BackendContract.this::newStorage);
        }
    }
}
