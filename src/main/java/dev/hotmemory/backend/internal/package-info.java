/** What the backends share. Not API. */
@NullMarked
package dev.hotmemory.backend.internal;

import org.jspecify.annotations.NullMarked;
