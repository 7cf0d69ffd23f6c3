package dev.hotmemory;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the manual true to the code. */
class ManualTest {
    private static final Pattern JAVA_BLOCK = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
    private static final Pattern NAMED_TEST = Pattern.compile("`(\\w+(?:Test|Contract))\\.([a-z]\\w+)`");
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]+)");

    private static Map<Path, String> read(String folder, String ending) throws IOException {
        Map<Path, String> texts = new HashMap<>();
        try (Stream<Path> files = Files.walk(Path.of(folder))) {
            for (Path file :
                    files.filter(file -> file.toString().endsWith(ending)).toList()) {
                texts.put(file, Files.readString(file));
            }
        }
        return texts;
    }

    private static Map<Path, String> pages() throws IOException {
        Map<Path, String> pages = read("docs", ".md");
        pages.putAll(read("README.md", ".md"));
        return pages;
    }

    private static Stream<MatchResult> find(Pattern pattern) throws IOException {
        return pages().values().stream().flatMap(page -> pattern.matcher(page).results());
    }

    @Test
    void everySnippetIsPartOfACompiledExample() throws IOException {
        String examples = String.join("", read("examples", ".java").values()).replaceAll("\\s", "");

        assertThat(find(JAVA_BLOCK).map(block -> block.group(1)))
                .isNotEmpty()
                .allMatch(snippet -> examples.contains(snippet.replaceAll("\\s", "")));
    }

    @Test
    void everyTestThatItNamesExists() throws IOException {
        Map<Path, String> tests = read("src/test/java", ".java");

        assertThat(find(NAMED_TEST)
                        .filter(name -> tests.entrySet().stream()
                                .noneMatch(test -> test.getKey().endsWith(name.group(1) + ".java")
                                        && test.getValue().contains("void " + name.group(2) + "(")))
                        .map(MatchResult::group))
                .isEmpty();
    }

    @Test
    void everyLinkLeadsSomewhere() throws IOException {
        pages().forEach((page, text) -> assertThat(
                        LINK.matcher(text).results().map(link -> page.resolveSibling(link.group(1))))
                .allMatch(Files::exists));
    }
}
