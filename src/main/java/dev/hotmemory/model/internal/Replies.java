package dev.hotmemory.model.internal;

import dev.hotmemory.error.RefusedException;
import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.model.LanguageModel;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Finds the JSON answer in a model's reply. What cannot be read for certain is an error, never an empty answer. */
public final class Replies {
    private static final String END_OF_REASONING = "</think>";
    private static final Pattern LANDMARK = Pattern.compile("\\{\\s*+\"|" + END_OF_REASONING);
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private Replies() {}

    /** The items of the array {@code field} of the one object that has it, past any reasoning, fence or prose. */
    public static List<JsonNode> items(LanguageModel.Reply reply, String field) {
        return switch (reply.ending()) {
            case REFUSED -> throw new RefusedException("The model declined to answer");
            case CUT_OFF ->
                throw new UnavailableException("The model's reply was truncated: raise its output limit or context");
            case COMPLETE -> List.copyOf(find(reply.text(), field).values());
        };
    }

    public static UnavailableException unreadable(String why) {
        return new UnavailableException("The model's reply is unreadable: " + why);
    }

    private static JsonNode find(String text, String field) {
        char[] chars = text.toCharArray();
        Set<JsonNode> answers = new HashSet<>();
        boolean reasoning = text.stripLeading().startsWith("<think>");
        Matcher landmark = LANDMARK.matcher(text);
        for (int at = 0; landmark.find(at); ) {
            if (chars[landmark.start()] == '<') { // Some chat templates leave the opening tag out.
                answers.clear();
                reasoning = false;
                at = landmark.end();
                continue;
            }
            try (JsonParser parser = MAPPER.createParser(chars, landmark.start(), chars.length - landmark.start())) {
                JsonNode object = MAPPER.readTree(parser);
                object.optional(field).filter(JsonNode::isArray).ifPresent(answers::add);
                at = landmark.start() + (int) parser.currentLocation().getCharOffset();
            } catch (JacksonException | NumberFormatException e) { // Its message would quote the reply.
                // Broken JSON is harmless only as a draft. Otherwise a piece of it could pass for the answer.
                at = text.indexOf(END_OF_REASONING, landmark.start());
                if (at < 0) {
                    throw unreadable("its JSON is broken");
                }
            }
        }
        if (reasoning || answers.isEmpty()) {
            throw unreadable(Text.isBlank(text) ? "it is empty" : "it has no object with an array \"" + field + "\"");
        }
        if (answers.size() > 1) {
            throw unreadable("it has several answers");
        }
        return answers.iterator().next();
    }
}
