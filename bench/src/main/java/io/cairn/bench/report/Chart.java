package io.cairn.bench.report;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Cairn against the best peer of each row, as bars on a logarithmic scale. */
public final class Chart {
    /** Above 1, Cairn is better. */
    public record Bar(String title, double ratio) {}

    private static final int WIDTH = 860;
    private static final int LINE = 18;
    private static final int LABELS_END = 360;
    private static final int EVEN = 580;
    private static final int PIXELS_PER_DOUBLING = 52;
    private static final int MOST_DOUBLINGS = 3;
    private static final int GOAL = 2;

    private Chart() {}

    /** Each section has a heading. */
    public static String of(Map<String, List<Bar>> sections) {
        Svg svg = new Svg();
        int height = LINE
                * (2
                        + sections.values().stream()
                                .mapToInt(bars -> bars.size() + 2)
                                .sum());
        svg.text(EVEN, LINE, "end", "the best peer ");
        svg.text(xOf(GOAL), LINE, "start", " twice as good");
        svg.line(EVEN, LINE / 2.0, EVEN, height - LINE, Svg.FAINT, 1);
        svg.line(xOf(GOAL), LINE / 2.0, xOf(GOAL), height - LINE, Svg.FAINT, 1);
        int y = 0;
        for (Map.Entry<String, List<Bar>> section : sections.entrySet()) {
            y += 2 * LINE;
            svg.heading(LINE, y, section.getKey());
            for (Bar bar : section.getValue()) {
                y += LINE;
                draw(svg, bar, y);
            }
        }
        return svg.render(WIDTH, height);
    }

    private static void draw(Svg svg, Bar bar, int y) {
        double end = xOf(bar.ratio());
        boolean behind = bar.ratio() < 1;
        String colour = behind ? Svg.POOR : bar.ratio() < GOAL ? Svg.FAIR : Svg.GOOD;
        svg.text(LABELS_END, y, "end", bar.title().replace("`", ""));
        svg.box(Math.min(EVEN, end), y - 11, Math.abs(end - EVEN), 13, colour);
        String ratio = String.format(Locale.ROOT, "%.2fx", Math.floor(bar.ratio() * 100) / 100);
        svg.text(behind ? end - 4 : end + 4, y, behind ? "end" : "start", ratio);
    }

    private static double xOf(double ratio) {
        return EVEN
                + PIXELS_PER_DOUBLING * Math.clamp(Math.log(ratio) / Math.log(2), -MOST_DOUBLINGS, MOST_DOUBLINGS + 1);
    }
}
