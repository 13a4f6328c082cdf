package dev.dunlin.protocol;

import static dev.dunlin.api.DunlinException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.DunlinException;
import dev.dunlin.api.Limits;
import java.time.DayOfWeek;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads weekly hours. Each part names days, times or both: days alone are whole days, and times alone are daily. */
final class WeeklySpans {
    private static final String CLOCK = "(\\d\\d?):(\\d\\d)";
    private static final Pattern TIMES = Pattern.compile(CLOCK + "-" + CLOCK);
    private static final Pattern DAYS = Pattern.compile("([a-z]{3,})(?:-([a-z]{3,}))?");

    private final BitSet minutes = new BitSet();
    private final BitSet days = new BitSet();
    private boolean timed;

    private WeeklySpans() {}

    static List<Hours.Span> parse(String text) {
        if (text.length() > Limits.FACT_CHARS) {
            throw badInput("Hours may have up to " + Limits.FACT_CHARS + " characters.");
        }
        WeeklySpans week = new WeeklySpans();
        for (String part : text.replaceAll("\\h*[-–]\\h*", "-").split("[;\\n]", -1)) {
            Stream.of(part.split("[,\\s\\h]+", -1))
                    .filter(word -> !word.isEmpty())
                    .forEach(week::read);
            week.endPart();
        }
        if (week.minutes.isEmpty()) {
            throw mistake(text);
        }
        List<Hours.Span> spans = new ArrayList<>();
        for (int start = week.minutes.nextSetBit(0); start >= 0; ) {
            int end = week.minutes.nextClearBit(start);
            spans.add(new Hours.Span(start, end));
            start = week.minutes.nextSetBit(end);
        }
        return spans;
    }

    private void read(String word) {
        Matcher times = TIMES.matcher(word);
        Matcher named = DAYS.matcher(word.toLowerCase(Locale.ROOT));
        if (times.matches()) {
            int start = minute(times.group(1), times.group(2), word);
            int end = minute(times.group(3), times.group(4), word);
            if (start == end || start == Hours.DAY_MINUTES) {
                throw badInput("'" + word + "' is no span of time. For a whole day, write 00:00-24:00.");
            }
            add(start, end > start ? end : end + Hours.DAY_MINUTES);
            timed = true;
        } else if (named.matches()) {
            if (timed && days.isEmpty()) {
                // Read as two parts, '22:00-07:55 Mon-Fri' would take the machine for all of each working day.
                throw badInput("In the hours, '" + word + "' follows times that have no days. Write days first, as in"
                        + " 'Mon-Fri 22:00-07:55', or put ';' between daily times and whole days.");
            }
            if (timed) {
                endPart();
            }
            int last = day(requireNonNullElse(named.group(2), named.group(1)), word);
            for (int day = day(named.group(1), word); day != last; day = (day + 1) % 7) {
                days.set(day);
            }
            days.set(last);
        } else {
            throw mistake(word);
        }
    }

    private void endPart() {
        if (!timed && !days.isEmpty()) {
            add(0, Hours.DAY_MINUTES);
        }
        days.clear();
        timed = false;
    }

    private void add(int start, int end) {
        (days.isEmpty() ? IntStream.range(0, 7) : days.stream())
                .flatMap(day -> IntStream.range(start, end).map(minute -> day * Hours.DAY_MINUTES + minute))
                .forEach(minute -> minutes.set(minute % Hours.WEEK_MINUTES));
    }

    private static int minute(String hour, String minute, String word) {
        int total = 60 * Integer.parseInt(hour) + Integer.parseInt(minute);
        if (Integer.parseInt(minute) >= 60 || total > Hours.DAY_MINUTES) {
            throw badInput("'" + word + "' has a time that no clock shows. Times run from 00:00 to 24:00.");
        }
        return total;
    }

    private static int day(String name, String word) {
        return Stream.of(DayOfWeek.values())
                        .filter(day -> day.name().toLowerCase(Locale.ROOT).startsWith(name))
                        .findFirst()
                        .orElseThrow(() -> mistake(word))
                        .getValue()
                - 1;
    }

    private static DunlinException mistake(String word) {
        return badInput("'" + word + "' names neither days nor times. Write hours as 'Mon-Fri 22:00-07:55; Sat,Sun'.");
    }
}
