/** An embedder and an extractor for OpenAI and for servers with the same API, such as Ollama and vLLM. */
@NullMarked
package dev.hotmemory.model.openai;

import org.jspecify.annotations.NullMarked;
