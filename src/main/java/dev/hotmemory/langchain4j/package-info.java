/** LangChain4j adapters. LangChain4j is an optional dependency. */
@NullMarked
package dev.hotmemory.langchain4j;

import org.jspecify.annotations.NullMarked;
