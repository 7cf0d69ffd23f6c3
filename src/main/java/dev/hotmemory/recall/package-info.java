/** Asking memory for a block of text to put in a prompt. */
@NullMarked
package dev.hotmemory.recall;

import org.jspecify.annotations.NullMarked;
