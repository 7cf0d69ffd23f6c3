package dev.hotmemory.model;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.model.Extraction.Passage;
import dev.hotmemory.model.internal.Replies;
import dev.hotmemory.model.internal.Tokens;
import dev.hotmemory.value.Fact;
import java.time.ZoneId;
import java.util.List;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Extracts facts with a chat model. Material that does not fit the model's context, or whose answer is cut off, goes
 * in several requests, one after another. If any of them fails, the whole extraction does.
 */
public final class ChatExtractor implements Extractor {
    /** Ollama's default. It cuts a longer prompt without saying so. */
    public static final int DEFAULT_CONTEXT_TOKENS = 4096;

    /** Given more at once, models summarize, and their answers outgrow common output limits. */
    private static final long MOST_MATERIAL_TOKENS = 8000;

    private final LanguageModel model;
    private final int contextTokens;
    private final long inputTokens;

    private ChatExtractor(LanguageModel model, int contextTokens) {
        RefusedException.require(contextTokens >= DEFAULT_CONTEXT_TOKENS, "Extraction needs a context of 4,096 tokens");
        this.model = requireNonNull(model, "model");
        this.contextTokens = contextTokens;
        int answerTokens = contextTokens / 4;
        this.inputTokens = contextTokens - answerTokens - Tokens.estimate(FactPrompt.INSTRUCTIONS);
    }

    public static ChatExtractor of(LanguageModel model) {
        return new ChatExtractor(model, DEFAULT_CONTEXT_TOKENS);
    }

    /** How many tokens the prompt and the answer may take together. More means fewer requests. At least 4,096. */
    public ChatExtractor withContextTokens(int tokens) {
        return new ChatExtractor(model, tokens);
    }

    /** A consolidator on the same model and context. */
    public ChatConsolidator consolidator() {
        return new ChatConsolidator(model, contextTokens);
    }

    @Override
    public Mono<List<Fact>> extract(Extraction extraction) {
        if (extraction.passages().stream().map(Passage::text).allMatch(Text::isBlank)) {
            return Mono.just(List.of());
        }
        return Mono.defer(() -> {
            var findings = new Findings(extraction.known());
            return extract(extraction.passages(), extraction.zone(), findings).then(Mono.fromSupplier(findings::facts));
        });
    }

    private Mono<Void> extract(List<Passage> passages, ZoneId zone, Findings findings) {
        String material = FactPrompt.material(passages, zone);
        long tokens = Tokens.estimate(material);
        if (tokens > Math.min(inputTokens * 3 / 4, MOST_MATERIAL_TOKENS)) {
            return inHalves(passages, zone, findings);
        }
        List<Findings.Known> shown =
                findings.relevantTo(material, Math.min(inputTokens - tokens, MOST_MATERIAL_TOKENS));
        List<String> known = shown.stream().map(Findings.Known::content).toList();
        return model.ask(FactPrompt.request(known, passages, zone))
                .switchIfEmpty(Mono.error(() -> Replies.unreadable("it is empty")))
                .flatMap(reply -> {
                    if (reply.ending() == LanguageModel.Ending.CUT_OFF && Halves.canCut(passages)) {
                        return inHalves(passages, zone, findings);
                    }
                    FactPrompt.read(reply, passages, zone).forEach(stated -> findings.add(stated, shown));
                    return Mono.empty();
                });
    }

    private Mono<Void> inHalves(List<Passage> passages, ZoneId zone, Findings findings) {
        return Flux.fromIterable(Halves.of(passages))
                .concatMap(half -> extract(half, zone, findings))
                .then();
    }
}
