/** What any chat framework needs of the memory: a block before the model is called, and a capture after. */
@NullMarked
package dev.hotmemory.chat;

import org.jspecify.annotations.NullMarked;
