/** What the shipped model clients share. Not API. */
@NullMarked
package dev.hotmemory.model.internal;

import org.jspecify.annotations.NullMarked;
