/** Storage in Postgres with pgvector, for any number of instances at once. */
@NullMarked
package dev.hotmemory.backend.postgres;

import org.jspecify.annotations.NullMarked;
