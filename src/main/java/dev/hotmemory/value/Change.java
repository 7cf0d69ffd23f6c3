package dev.hotmemory.value;

import java.util.List;

/** Something that this instance has committed. It names what changed and holds no text. */
public sealed interface Change {
    /** Whether it may have changed what a read of the scope gives. */
    boolean concerns(Scope reader);

    /**
     * One write to the records of one exact scope.
     *
     * @param written the current revisions that it stored
     * @param deleted the revisions that it removed; an id is in both lists if its key was used again
     */
    record Records(Scope scope, List<RecordId> written, List<RecordId> deleted) implements Change {
        @Override
        public boolean concerns(Scope reader) {
            return reader.covers(scope);
        }
    }

    /** A document was loaded, extended or deleted, with these chunks and facts. There are none if only its metadata changed. */
    record DocumentEdited(Scope scope, String name, List<RecordId> written, List<RecordId> deleted) implements Change {
        @Override
        public boolean concerns(Scope reader) {
            return reader.covers(scope);
        }
    }

    /** The scope and all below it were erased, dropped or cleared. */
    record Emptied(Scope scope) implements Change {
        @Override
        public boolean concerns(Scope reader) {
            return reader.covers(scope) || scope.covers(reader);
        }
    }

    /** The scope's settings changed. */
    record Configured(Scope scope) implements Change {
        @Override
        public boolean concerns(Scope reader) {
            return reader.covers(scope) || scope.covers(reader);
        }
    }

    /** The subscriber fell behind, and this many changes were dropped here. */
    record Missed(long count) implements Change {
        @Override
        public boolean concerns(Scope reader) {
            return true;
        }
    }
}
