package dev.hotmemory.model;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Locale;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** A chat model, as far as the library needs one: a single question, answered in JSON. */
@FunctionalInterface
public interface LanguageModel {
    /** Asks once per subscription. It must not block; {@link Blocking#languageModel} adapts code that does. */
    Mono<Reply> ask(Request request);

    /**
     * One system message and one user message.
     *
     * @param instructions the system message, which also describes the answer's form. It holds no user's text.
     * @param input the user message
     * @param schema the answer's JSON Schema, in OpenAI's strict subset, for models that can be held to one
     */
    record Request(String instructions, String input, String schema) {
        @Override
        public String toString() {
            return "Request[" + input.length() + " chars]";
        }
    }

    /**
     * What the model said.
     *
     * @param text the answer, which may be wrapped in prose, a fence or reasoning; empty if there was none
     */
    record Reply(String text, Ending ending) {
        public Reply {
            requireNonNull(text, "text");
            requireNonNull(ending, "ending");
        }

        /** A complete answer. */
        public static Reply of(String text) {
            return new Reply(text, Ending.COMPLETE);
        }

        @Override
        public String toString() {
            return "Reply[" + ending + ", " + text.length() + " chars]";
        }
    }

    /** Why the model stopped. */
    enum Ending {
        COMPLETE,
        /** It reached its output limit or the end of its context. */
        CUT_OFF,
        /** It, or a content filter, declined. */
        REFUSED;

        /** Reads a finish reason as OpenAI, Anthropic or Google spell it. Any other means complete. */
        public static Ending of(@Nullable String finishReason) {
            return switch (requireNonNullElse(finishReason, "").toLowerCase(Locale.ROOT)) {
                case "length", "max_tokens", "model_length", "model_context_window_exceeded" -> CUT_OFF;
                case "content_filter", "refusal", "safety" -> REFUSED;
                default -> COMPLETE;
            };
        }
    }
}
