/** Orders the candidates that a backend found. Not API. */
@NullMarked
package dev.hotmemory.store.internal.rank;

import org.jspecify.annotations.NullMarked;
