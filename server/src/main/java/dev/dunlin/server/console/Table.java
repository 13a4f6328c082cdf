package dev.dunlin.server.console;

import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.iff;
import static j2html.TagCreator.nav;
import static j2html.TagCreator.span;
import static j2html.TagCreator.table;
import static j2html.TagCreator.tbody;
import static j2html.TagCreator.td;
import static j2html.TagCreator.th;
import static j2html.TagCreator.thead;
import static j2html.TagCreator.title;
import static j2html.TagCreator.tr;

import dev.dunlin.protocol.text.Words;
import j2html.tags.DomContent;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Rows of one kind, with links that sort and page them. */
final class Table<T> {
    static final int PAGE_ROWS = 50;

    /** What a cell holds: a tag, or anything else as text. Null for nothing. */
    interface Cell<T> {
        @Nullable
        Object of(T row);
    }

    private static final class Column<T> {
        final String name;
        final Cell<T> cell;
        String classes;

        @Nullable
        Object key;

        Column(String name, String classes, Cell<T> cell) {
            this.name = name;
            this.classes = classes;
            this.cell = cell;
        }
    }

    /** The order that a table has, and the address at which others can be had. */
    record Order(Address here, Object key, boolean descending) {}

    private final List<Column<T>> columns = new ArrayList<>();
    private final Function<T, String> id;

    /** @param id tells rows apart within the page, so that an update keeps each with its focus and its ticks */
    Table(Function<T, String> id) {
        this.id = id;
    }

    Table<T> column(String name, Cell<T> cell) {
        return add(name, "", cell);
    }

    /** It takes the room that the others leave. */
    Table<T> wide(String name, Cell<T> cell) {
        return add(name, "wide", cell);
    }

    Table<T> number(String name, Cell<T> cell) {
        return add(name, "number", cell);
    }

    Table<T> actions(Cell<T> cell) {
        return add("Actions", "tools", cell);
    }

    private Table<T> add(String name, String classes, Cell<T> cell) {
        columns.add(new Column<>(name, classes, cell));
        return this;
    }

    /** Phones leave the latest column out. */
    Table<T> minor() {
        columns.getLast().classes += " minor";
        return this;
    }

    /** Small laptops leave it out too. */
    Table<T> least() {
        columns.getLast().classes += " least";
        return this;
    }

    Table<T> sortedBy(Object key) {
        columns.getLast().key = key;
        return this;
    }

    /** Takes the latest column away again, unless it is wanted. */
    Table<T> onlyIf(boolean wanted) {
        if (!wanted) {
            columns.removeLast();
        }
        return this;
    }

    DomContent of(List<T> rows) {
        return of(rows, null);
    }

    DomContent of(List<T> rows, @Nullable Order order) {
        return div(table(
                        thead(tr(each(columns, column -> title(column, order)))),
                        tbody(each(
                                rows,
                                row -> tr(each(columns, column -> cell(column, row)))
                                        .withId(id.apply(row))))))
                .withClass("table");
    }

    private DomContent cell(Column<T> column, T row) {
        Object value = column.cell.of(row);
        return td(value == null ? null : Parts.content(value)).withCondClass(!column.classes.isEmpty(), column.classes);
    }

    private DomContent title(Column<T> column, @Nullable Order order) {
        var title = th().attr("scope", "col").withClass(column.classes);
        if (order == null || column.key == null) {
            return title.with(span(column.name));
        }
        boolean current = column.key.equals(order.key());
        boolean descending = current ? !order.descending() : column.classes.contains("number");
        return title.condAttr(current, "aria-sort", order.descending() ? "descending" : "ascending")
                .with(Parts.to(order.here().narrowed("sort", column.key).with("descending", descending), column.name));
    }

    /** @param total null if it is not known */
    static DomContent pager(Address here, int offset, int shown, boolean more, @Nullable Long total) {
        Function<Long, Address> at = start -> here.with("offset", start <= 0 ? null : start);
        String range = shown == 0
                ? ""
                : Words.count(offset + 1L) + "–" + Words.count((long) offset + shown)
                        + (total == null ? "" : " of " + Words.count(total));
        return nav(
                        Parts.muted(range),
                        iff(offset > PAGE_ROWS, turn(at.apply(0L), "First")),
                        iff(offset > 0, turn(at.apply((long) offset - PAGE_ROWS), "Previous")),
                        iff(more, turn(at.apply((long) offset + PAGE_ROWS), "Next")),
                        total != null && total > offset + 2L * PAGE_ROWS
                                ? turn(at.apply((total - 1) / PAGE_ROWS * PAGE_ROWS), "Last")
                                : null)
                .withClass("pager")
                .attr("aria-label", "Pages");
    }

    static DomContent turn(Address address, String name) {
        return Parts.to(address, name).withClass("button");
    }
}
