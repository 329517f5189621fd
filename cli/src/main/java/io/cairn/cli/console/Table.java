package io.cairn.cli.console;

import java.util.ArrayList;
import java.util.List;

/** Rows in aligned columns. They are printed a batch at a time, so a table of any length takes little memory. */
public final class Table implements AutoCloseable {
    private static final int BATCH_ROWS = 4096;

    private final Console console;
    private final String alignments;
    private final String gap;
    private final int[] widths;
    private final List<List<String>> rows = new ArrayList<>();

    /** There is one letter in {@code alignments} for each column: {@code l} for left or {@code r} for right. */
    public Table(Console console, String alignments, int gap) {
        this.console = console;
        this.alignments = alignments;
        this.gap = " ".repeat(gap);
        this.widths = new int[alignments.length()];
    }

    public void row(Object... cells) {
        List<String> row = new ArrayList<>();
        for (int column = 0; column < cells.length; column++) {
            row.add(cells[column].toString());
            widths[column] = Math.max(widths[column], row.getLast().length());
        }
        rows.add(row);
        if (rows.size() == BATCH_ROWS) {
            flush();
        }
    }

    @Override
    public void close() {
        flush();
    }

    public void flush() {
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int column = 0; column < row.size(); column++) {
                String cell = row.get(column);
                String padding = " ".repeat(widths[column] - cell.length());
                boolean right = alignments.charAt(column) == 'r';
                line.append(right ? padding : "").append(cell);
                if (column < row.size() - 1) {
                    line.append(right ? "" : padding).append(gap);
                }
            }
            console.println(line.toString());
        }
        rows.clear();
    }
}
