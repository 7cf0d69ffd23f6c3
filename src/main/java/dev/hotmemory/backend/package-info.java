/** The storage SPI. A backend stores and finds rows; every rule about what to write lives above it. */
@NullMarked
package dev.hotmemory.backend;

import org.jspecify.annotations.NullMarked;
