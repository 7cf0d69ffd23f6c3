/** An embedding model that runs in this process. */
@NullMarked
package dev.hotmemory.model.local;

import org.jspecify.annotations.NullMarked;
