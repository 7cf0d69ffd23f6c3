package dev.hotmemory.internal.text;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.CharArrayMap;
import org.apache.lucene.analysis.CharArraySet;
import org.apache.lucene.analysis.LowerCaseFilter;
import org.apache.lucene.analysis.StopFilter;
import org.apache.lucene.analysis.TokenFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.cjk.CJKBigramFilter;
import org.apache.lucene.analysis.cjk.CJKWidthFilter;
import org.apache.lucene.analysis.en.EnglishPossessiveFilter;
import org.apache.lucene.analysis.en.PorterStemFilter;
import org.apache.lucene.analysis.miscellaneous.ASCIIFoldingFilter;
import org.apache.lucene.analysis.standard.StandardTokenizer;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;

/** Splits text into the words that a search compares: English stems without accents, and CJK characters and pairs. */
public final class Words {
    private static final CharArraySet STOP_WORDS = stopWords("""
            a about am an and any are as at be been being but by can could did do does doing don't done for from had has
            have having he her hers him his how i i'd i'll i'm i've if in into is it its just me mine my no not of on or
            our she should so some such than that the their them then there these they this those to too us very was we
            we're were what when where which who whom whose why with would you you're your""");

    /** A question says "did she win" where its answer says "won", and no stemmer joins those. */
    private static final CharArrayMap<String> BASE_FORMS = baseForms("""
            become became, begin began begun, blow blew blown, break broke broken, bring brought, build built,
            buy bought, catch caught, child children, choose chose chosen, come came, deal dealt, draw drew drawn,
            drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt,
            fight fought, find found, fly flew flown, foot feet, forget forgot forgotten, freeze froze frozen,
            get got gotten, give gave given, go goes went gone, grow grew grown, hang hung, hear heard,
            hide hid hidden, hold held, keep kept, know knew known, learn learnt, lend lent, lose lost, make made,
            man men, mean meant, meet met, pay paid, ride rode ridden, run ran, say said, see saw seen, seek sought,
            sell sold, send sent, shoot shot, show shown, sing sang sung, sit sat, sleep slept, speak spoke spoken,
            spend spent, stand stood, steal stole stolen, swim swam swum, take took taken, teach taught, tell told,
            think thought, throw threw thrown, tooth teeth, understand understood, wake woke woken, wear wore worn,
            win won, woman women, write wrote written""");

    private static final int CJK_SCRIPTS =
            CJKBigramFilter.HAN | CJKBigramFilter.HIRAGANA | CJKBigramFilter.KATAKANA | CJKBigramFilter.HANGUL;

    private static final Analyzer ANALYZER = new Analyzer() {
        @Override
        protected TokenStreamComponents createComponents(String field) {
            var source = new StandardTokenizer();
            TokenStream words = new CJKBigramFilter(new CJKWidthFilter(source), CJK_SCRIPTS, true);
            words = new StopFilter(new EnglishPossessiveFilter(new ASCIIFoldingFilter(words)), STOP_WORDS);
            return new TokenStreamComponents(source, new PorterStemFilter(new BaseForms(new LowerCaseFilter(words))));
        }
    };

    private Words() {}

    /** In the order of the text, with repeats. */
    public static List<String> of(String text) {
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

    /** The irregular forms that give this word, such as "won" for "win". */
    public static List<String> irregularForms(String word) {
        return Irregular.FORMS.getOrDefault(word, List.of());
    }

    private static final class Irregular {
        static final Map<String, List<String>> FORMS = BASE_FORMS.keySet().stream()
                .map(form -> new String((char[]) form))
                .collect(Collectors.groupingBy(form -> String.join("", of(form))));
    }

    /** In lower case and capitalized, but not in capitals: US, IT and WHO are names. */
    private static CharArraySet stopWords(String list) {
        var words = new CharArraySet(256, false);
        for (String word : list.split("\\s", -1)) {
            words.add(word);
            words.add(Character.toUpperCase(word.charAt(0)) + word.substring(1));
        }
        return words;
    }

    private static CharArrayMap<String> baseForms(String list) {
        var bases = new CharArrayMap<String>(256, false);
        for (String family : list.split(",\\s", -1)) {
            String[] forms = family.split(" ", -1);
            for (String form : forms) {
                bases.put(form, forms[0]);
            }
        }
        return bases;
    }

    private static final class BaseForms extends TokenFilter {
        private final CharTermAttribute term = addAttribute(CharTermAttribute.class);

        BaseForms(TokenStream input) {
            super(input);
        }

        @Override
        public boolean incrementToken() throws IOException {
            if (!input.incrementToken()) {
                return false;
            }
            String base = BASE_FORMS.get(term.buffer(), 0, term.length());
            if (base != null) {
                term.setEmpty().append(base);
            }
            return true;
        }
    }
}
