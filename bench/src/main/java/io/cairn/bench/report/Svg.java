package io.cairn.bench.report;

import java.util.Locale;

/** A picture with a background of its own, so that it reads on a light page and on a dark one. */
public final class Svg {
    public static final String GOOD = "#2b7a4b";
    static final String FAIR = "#3d6fb4";
    static final String POOR = "#c4572f";
    public static final String FAINT = "#9aa3ad";

    private final StringBuilder shapes = new StringBuilder();

    void box(double x, double y, double width, double height, String colour) {
        add(String.format(
                Locale.ROOT,
                "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'/>",
                x,
                y,
                width,
                height,
                colour));
    }

    public void line(double fromX, double fromY, double toX, double toY, String colour, double width) {
        add(String.format(
                Locale.ROOT,
                "<path d='M%.1f %.1fL%.1f %.1f' stroke='%s' stroke-width='%.1f' stroke-linecap='round'/>",
                fromX,
                fromY,
                toX,
                toY,
                colour,
                width));
    }

    /** The anchor is {@code start}, {@code middle} or {@code end}. */
    public void text(double x, double y, String anchor, String text) {
        add(String.format(
                Locale.ROOT, "<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>", x, y, anchor, escaped(text)));
    }

    public void heading(double x, double y, String text) {
        add(String.format(Locale.ROOT, "<text x='%.1f' y='%.1f' font-weight='bold'>%s</text>", x, y, escaped(text)));
    }

    public String render(int width, int height) {
        return """
                <svg xmlns='http://www.w3.org/2000/svg' width='%1$d' height='%2$d' font-family='sans-serif' font-size='12' fill='#1f2328'>
                <rect width='%1$d' height='%2$d' fill='white'/>
                %3$s</svg>
                """.formatted(width, height, shapes);
    }

    private void add(String shape) {
        shapes.append(shape).append('\n');
    }

    private static String escaped(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;");
    }
}
