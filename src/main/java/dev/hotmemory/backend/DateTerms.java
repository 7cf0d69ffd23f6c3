package dev.hotmemory.backend;

import java.time.Instant;
import java.time.LocalDate;
import java.time.Month;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Terms for a year, a month and a day of a month, so that a date in a query matches the records of that date. */
final class DateTerms {
    static final String MARK = "@";

    private static final Pattern TOKEN = Pattern.compile("\\d{4}-\\d\\d(?:-\\d\\d)?|\\d++(?:st|nd|rd|th)?|\\p{L}++");
    private static final Pattern ISO = Pattern.compile("(\\d{4})-(\\d\\d)(?:-(\\d\\d))?");
    private static final Pattern YEAR = Pattern.compile("(?:19|20)\\d\\d");
    private static final Pattern DAY = Pattern.compile("(\\d\\d?)(?:st|nd|rd|th)?");
    private static final Set<String> BEFORE_A_MONTH = Set.of("in", "since", "last", "during", "early", "mid", "late");
    private static final Map<String, Integer> MONTHS = new HashMap<>();

    static {
        for (Month month : Month.values()) {
            String name = month.name().toLowerCase(Locale.ROOT);
            MONTHS.put(name, month.getValue());
            MONTHS.put(name.substring(0, 3), month.getValue());
        }
    }

    private DateTerms() {}

    /** The terms of a time's date in UTC. */
    static List<String> of(Instant time) {
        LocalDate date = LocalDate.ofInstant(time, ZoneOffset.UTC);
        int month = date.getMonthValue();
        return List.of(MARK + date.getYear(), month(month), day(month, date.getDayOfMonth()));
    }

    /** The terms of the years, English dates and ISO dates that a query names. */
    static List<String> in(String query) {
        List<String> tokens = TOKEN.matcher(query.toLowerCase(Locale.ROOT))
                .results()
                .map(MatchResult::group)
                .filter(token -> !token.equals("of"))
                .toList();
        List<String> terms = new ArrayList<>();
        for (int i = 0; i < tokens.size(); i++) {
            String token = tokens.get(i);
            Integer month = MONTHS.get(token);
            if (month != null) {
                addSpelled(
                        i > 0 ? tokens.get(i - 1) : "", month, i + 1 < tokens.size() ? tokens.get(i + 1) : "", terms);
            } else if (Character.isDigit(token.charAt(0))) {
                addNumeric(token, terms);
            }
        }
        return terms;
    }

    /** Alone, May, March, June or Jan could as well be a verb or a person. */
    private static void addSpelled(String before, int month, String after, List<String> terms) {
        var day = DAY.matcher(before);
        if (day.matches() || day.reset(after).matches()) {
            terms.add(month(month));
            terms.add(day(month, Integer.parseInt(day.group(1))));
        } else if (BEFORE_A_MONTH.contains(before) || YEAR.matcher(after).matches()) {
            terms.add(month(month));
        }
    }

    private static void addNumeric(String token, List<String> terms) {
        var iso = ISO.matcher(token);
        if (iso.matches()) {
            int month = Integer.parseInt(iso.group(2));
            terms.add(MARK + iso.group(1));
            terms.add(month(month));
            if (iso.group(3) != null) {
                terms.add(day(month, Integer.parseInt(iso.group(3))));
            }
        } else if (YEAR.matcher(token).matches()) {
            terms.add(MARK + token);
        }
    }

    private static String month(int month) {
        return MARK + "m" + month;
    }

    private static String day(int month, int day) {
        return month(month) + "d" + day;
    }
}
