package dev.hotmemory.backend;

/** What a commit can expect a version of: a record's key, or a state entry. */
public sealed interface Slot permits RecordKey, StateKey {}
