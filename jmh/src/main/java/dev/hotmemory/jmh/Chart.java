package dev.hotmemory.jmh;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Draws docs/benchmarks.svg from the first table of docs/benchmarks.md, whose last column is a ratio such as {@code 2.4x}. */
public final class Chart {
    private static final Pattern ROW = Pattern.compile("^\\| ([^|]+) \\|.*\\| ([\\d.]+)x \\|$");
    private static final int ROW_HEIGHT = 26;
    private static final int TOP = 52;
    private static final int PARITY = 560;
    private static final int DECADE = 130;

    private Chart() {}

    public static void main(String[] args) throws IOException {
        Path docs = Path.of(System.getProperty("hotmemory.root", "."), "docs");
        List<Matcher> rows = Files.readAllLines(docs.resolve("benchmarks.md")).stream()
                .dropWhile(line -> !line.startsWith("|"))
                .takeWhile(line -> line.startsWith("|"))
                .map(ROW::matcher)
                .filter(Matcher::matches)
                .toList();
        int bottom = TOP + ROW_HEIGHT * rows.size();
        var svg = new StringBuilder();
        add(
                svg,
                "<svg xmlns='http://www.w3.org/2000/svg' width='920' height='%d' font-family='sans-serif' font-size='13'>",
                bottom + 30);
        add(svg, "<rect width='100%%' height='100%%' fill='white'/>");
        add(
                svg,
                "<text x='12' y='26' font-size='15' font-weight='bold'>Speed against the peer: blue is at least 2x, red is slower</text>");
        for (int ratio : new int[] {1, 2, 10, 100}) {
            add(
                    svg,
                    "<path d='M%d %d V%d' stroke='#ccc'/><text x='%1$d' y='%d' text-anchor='middle'>%dx</text>",
                    x(ratio),
                    TOP - 8,
                    bottom,
                    bottom + 18,
                    ratio);
        }
        for (int i = 0; i < rows.size(); i++) {
            double ratio = Double.parseDouble(rows.get(i).group(2));
            int y = TOP + ROW_HEIGHT * i;
            String colour = ratio >= 2 ? "#2b6cb0" : ratio >= 1 ? "#a0aec0" : "#c53030";
            add(
                    svg,
                    "<text x='12' y='%d'>%s</text>",
                    y + 13,
                    rows.get(i).group(1).replace("`", "").replace("&", "&amp;").replace("<", "&lt;"));
            add(
                    svg,
                    "<rect x='%d' y='%d' width='%d' height='17' fill='%s'/>",
                    Math.min(PARITY, x(ratio)),
                    y,
                    Math.max(2, Math.abs(x(ratio) - PARITY)),
                    colour);
            add(
                    svg,
                    "<text x='%d' y='%d'>%sx</text>",
                    Math.max(PARITY, x(ratio)) + 6,
                    y + 13,
                    rows.get(i).group(2));
        }
        add(svg, "</svg>");
        System.out.println("Drew " + rows.size() + " rows in "
                + Files.writeString(docs.resolve("benchmarks.svg"), svg).normalize());
    }

    private static int x(double ratio) {
        return PARITY + (int) Math.round(DECADE * Math.log10(ratio));
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static void add(StringBuilder svg, String element, Object... values) {
        svg.append(String.format(Locale.ROOT, element, values)).append('\n');
    }
}
