/** The errors that every operation signals, named for what the caller does next. */
@NullMarked
package dev.hotmemory.error;

import org.jspecify.annotations.NullMarked;
