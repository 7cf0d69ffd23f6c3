/** Text and JSON rules that must agree with the Python library. Not API. */
@NullMarked
package dev.hotmemory.internal.text;

import org.jspecify.annotations.NullMarked;
