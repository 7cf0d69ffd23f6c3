/** The backend for Hotdata, a hosted engine, in the table layout of the Python hotmemory library. */
@NullMarked
package dev.hotmemory.backend.hotdata;

import org.jspecify.annotations.NullMarked;
