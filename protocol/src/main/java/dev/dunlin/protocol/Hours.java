package dev.dunlin.protocol;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.api.Limits;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * When an agent works: while the wall clock of its zone shows one of its weekly spans, and until its end date. So an hour
 * that a clock change skips is lost, and one that it repeats counts twice.
 *
 * @param text the weekly spans as they were written; empty if there are none but the whole week
 * @param spans in order, and not touching each other
 * @param untilMillis {@link #NEVER} if it has no end date
 */
public record Hours(String text, List<Span> spans, String zone, long untilMillis) {
    public static final long NEVER = Long.MAX_VALUE;

    static final int DAY_MINUTES = 24 * 60;
    static final int WEEK_MINUTES = 7 * DAY_MINUTES;
    private static final long MINUTE_MILLIS = 60_000;
    private static final List<Span> WHOLE_WEEK = List.of(new Span(0, WEEK_MINUTES));

    public static final Hours ALWAYS = new Hours("", WHOLE_WEEK, "UTC", NEVER);

    /** In minutes from Monday 00:00, without its end. */
    public record Span(int start, int end) {}

    /** Without its end, which may be {@link #NEVER}. */
    public record Interval(long startMillis, long endMillis) {
        public long millis() {
            return endMillis - startMillis;
        }
    }

    public Hours {
        spans = List.copyOf(spans);
        int last = -1;
        for (Span span : spans) {
            if (span.start() <= last || span.end() <= span.start() || span.end() > WEEK_MINUTES) {
                throw badInput("The spans of an agent's hours must be in order, and within a week.");
            }
            last = span.end();
        }
        if (spans.isEmpty() || text.length() > Limits.FACT_CHARS) {
            throw badInput("An agent's hours need a span, and may have up to " + Limits.FACT_CHARS + " characters.");
        }
        var unused = ZoneId.of(zone);
    }

    /** Reads {@code Mon-Fri 22:00-07:55; Sat,Sun}. A span belongs to the day on which it begins. */
    public static Hours parse(String text, ZoneId zone) {
        return new Hours(text.strip(), WeeklySpans.parse(text), zone.getId(), NEVER);
    }

    public Hours until(long endMillis) {
        return new Hours(text, spans, zone, endMillis);
    }

    /** Whether it never closes. */
    public boolean always() {
        return untilMillis == NEVER && spans.equals(WHOLE_WEEK);
    }

    public boolean openAt(long millis) {
        if (millis >= untilMillis) {
            return false;
        }
        return spans.equals(WHOLE_WEEK) || covers(minuteOfWeek(wallMillis(millis)));
    }

    private boolean covers(int minute) {
        return spans.stream().anyMatch(span -> span.start() <= minute && minute < span.end());
    }

    /** When it next opens or closes; {@link #NEVER} if it does neither. */
    public long nextChange(long afterMillis) {
        if (afterMillis >= untilMillis) {
            return NEVER;
        }
        if (spans.equals(WHOLE_WEEK)) {
            return untilMillis;
        }
        boolean open = openAt(afterMillis);
        long at = afterMillis;
        do {
            at = nextEdge(at);
        } while (at < untilMillis && openAt(at) == open);
        return at < untilMillis ? at : open ? untilMillis : NEVER;
    }

    /** The open intervals from this moment on, of which the first may be under way. Without an end date they never run out. */
    public Stream<Interval> intervals(long fromMillis) {
        return Stream.iterate(
                intervalFrom(fromMillis),
                interval -> interval.startMillis() != NEVER,
                interval -> intervalFrom(interval.endMillis()));
    }

    private Interval intervalFrom(long millis) {
        long start = openAt(millis) ? millis : nextChange(millis);
        return new Interval(start, nextChange(start));
    }

    /** The next moment at which the wall clock reaches either end of a span, or jumps. */
    private long nextEdge(long millis) {
        long wall = wallMillis(millis);
        int minute = minuteOfWeek(wall);
        int edge = spans.stream()
                .flatMapToInt(span -> IntStream.of(span.start(), span.end()))
                .filter(each -> each > minute)
                .findFirst()
                .orElse(WEEK_MINUTES);
        long reached = millis - Math.floorMod(wall, MINUTE_MILLIS) + (edge - minute) * MINUTE_MILLIS;
        ZoneOffsetTransition jump = ZoneId.of(zone).getRules().nextTransition(Instant.ofEpochMilli(millis));
        return jump == null ? reached : Math.min(reached, jump.getInstant().toEpochMilli());
    }

    private long wallMillis(long millis) {
        return millis
                + 1000L
                        * ZoneId.of(zone)
                                .getRules()
                                .getOffset(Instant.ofEpochMilli(millis))
                                .getTotalSeconds();
    }

    /** The epoch began on a Thursday. */
    private static int minuteOfWeek(long wallMillis) {
        return Math.floorMod(Math.floorDiv(wallMillis, MINUTE_MILLIS) + 3 * DAY_MINUTES, WEEK_MINUTES);
    }

    /** Why an agent with these hours does no work at this moment. */
    public String whyClosed(long millis) {
        long opensAt = nextChange(millis);
        return opensAt == NEVER
                ? "Its hours have ended for good."
                : "It is outside its hours until "
                        + DateTimeFormatter.ofPattern("EEE HH:mm", Locale.ENGLISH)
                                .format(Instant.ofEpochMilli(opensAt).atZone(ZoneId.of(zone)))
                        + " (" + zone + ").";
    }
}
