package dev.dunlin.cli.show;

import dev.dunlin.protocol.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rows in aligned columns. It prints a long list as it comes, so a column may widen further down. */
public final class Table<T> {
    private static final int ROWS_MEASURED_TOGETHER = 10_000;

    private record Column<T>(String title, boolean right, Function<T, @Nullable Object> cell) {}

    private final List<Column<T>> columns = new ArrayList<>();

    public Table<T> text(String title, Function<T, @Nullable Object> cell) {
        columns.add(new Column<>(title, false, cell));
        return this;
    }

    public Table<T> number(String title, Function<T, @Nullable Object> cell) {
        columns.add(new Column<>(title, true, cell));
        return this;
    }

    public void print(Stream<T> items) {
        int[] widths = new int[columns.size()];
        Stream.concat(Stream.of(columns.stream().map(Column::title).toList()), items.map(this::cells))
                .gather(java.util.stream.Gatherers.windowFixed(ROWS_MEASURED_TOGETHER))
                .forEach(rows -> {
                    rows.forEach(row -> Arrays.setAll(
                            widths, i -> Math.max(widths[i], row.get(i).length())));
                    rows.forEach(row -> Terminal.write(format(row, widths)));
                });
        Terminal.flush();
    }

    private List<String> cells(T item) {
        return columns.stream()
                .map(column -> Words.plain(Objects.toString(column.cell().apply(item), "-")))
                .toList();
    }

    private String format(List<String> row, int[] widths) {
        StringBuilder line = new StringBuilder();
        for (int i = 0; i < widths.length; i++) {
            String padding = " ".repeat(widths[i] - row.get(i).length());
            line.append(columns.get(i).right() ? padding + row.get(i) : row.get(i) + padding)
                    .append("  ");
        }
        return line.toString().stripTrailing() + "\n";
    }
}
