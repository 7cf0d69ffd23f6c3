package dev.hotmemory.backend.hotdata;

/** A database, and the connection through which its tables are written. */
record Database(String id, String connection) {}
