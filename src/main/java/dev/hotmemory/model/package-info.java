/** What the library asks of models. It calls no model that its user did not supply. */
@NullMarked
package dev.hotmemory.model;

import org.jspecify.annotations.NullMarked;
