package dev.hotmemory.backend;

import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Ranking;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.LowerCaseFilter;
import org.apache.lucene.analysis.StopFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.cjk.CJKBigramFilter;
import org.apache.lucene.analysis.cjk.CJKWidthFilter;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.analysis.en.EnglishPossessiveFilter;
import org.apache.lucene.analysis.en.PorterStemFilter;
import org.apache.lucene.analysis.standard.StandardTokenizer;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;

/**
 * What the text arm knows of a record. A term is up to 255 arbitrary characters.
 *
 * @param frequencies how often it has each term
 * @param words its length for BM25
 */
public record Terms(Map<String, Integer> frequencies, int words) {
    private static final Analyzer ANALYZER = new Analyzer() {
        @Override
        protected TokenStreamComponents createComponents(String field) {
            var source = new StandardTokenizer();
            TokenStream words = new CJKBigramFilter(new LowerCaseFilter(new CJKWidthFilter(source)));
            words = new StopFilter(new EnglishPossessiveFilter(words), EnglishAnalyzer.ENGLISH_STOP_WORDS_SET);
            return new TokenStreamComponents(source, new PorterStemFilter(words));
        }
    };

    /** Depends only on the record's kind, subject, content, cues, actor, {@code observedAt} and {@code validFrom}. */
    public static Terms of(MemoryRecord record) {
        List<String> words = analyze(record.content());
        Map<String, Integer> frequencies = new HashMap<>();
        words.forEach(word -> frequencies.merge(word, 1, Integer::sum));
        return new Terms(frequencies, words.size());
    }

    /** The distinct terms of a query. */
    public static List<String> ofQuery(String query, Ranking ranking) {
        return ranking == Ranking.VECTOR
                ? List.of()
                : analyze(query).stream().distinct().limit(256).toList();
    }

    /** How often it has each of {@code terms}. */
    public int[] frequenciesOf(List<String> terms) {
        return terms.stream()
                .mapToInt(term -> frequencies.getOrDefault(term, 0))
                .toArray();
    }

    private static List<String> analyze(String text) {
        List<String> words = new ArrayList<>();
        try (TokenStream stream = ANALYZER.tokenStream("", text)) {
            CharTermAttribute term = stream.addAttribute(CharTermAttribute.class);
            stream.reset();
            while (stream.incrementToken()) {
                words.add(term.toString());
            }
            stream.end();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return words;
    }

    @Override
    public String toString() {
        return "Terms[" + words + " words]";
    }
}
