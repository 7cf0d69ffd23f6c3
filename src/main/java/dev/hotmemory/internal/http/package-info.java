/** The HTTP transport and the retry policy that the Hotdata backend and the model clients share. Not API. */
@NullMarked
package dev.hotmemory.internal.http;

import org.jspecify.annotations.NullMarked;
