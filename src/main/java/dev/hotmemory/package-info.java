/** Long-term memory for agents. Start at {@link dev.hotmemory.Memory}. Packages named {@code internal} are not API. */
@NullMarked
package dev.hotmemory;

import org.jspecify.annotations.NullMarked;
