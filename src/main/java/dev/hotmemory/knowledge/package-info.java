/** Named Markdown pages, kept beside the facts of a scope. */
@NullMarked
package dev.hotmemory.knowledge;

import org.jspecify.annotations.NullMarked;
