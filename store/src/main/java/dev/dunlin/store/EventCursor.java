package dev.dunlin.store;

import static dev.dunlin.api.DunlinException.badInput;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A reader's place in the history: the next event is this one of this row, or a later one.
 *
 * @param told the row up to which the reader knows that the purge has been
 */
public record EventCursor(long row, long index, long told) {
    private static final Pattern FORM = Pattern.compile("(\\d{1,18})\\.(\\d{1,18})(?:\\.(\\d{1,18}))?");

    public static EventCursor parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw badInput("'" + text + "' is not a cursor. Use one that an event has given, 'start' or 'now'.");
        }
        return new EventCursor(
                Long.parseLong(parts.group(1)),
                Long.parseLong(parts.group(2)),
                parts.group(3) == null ? 0 : Long.parseLong(parts.group(3)));
    }

    EventCursor at(long laterRow, long laterIndex) {
        return new EventCursor(laterRow, laterIndex, told >= laterRow ? told : 0);
    }

    @Override
    public String toString() {
        return row + "." + index + (told == 0 ? "" : "." + told);
    }
}
