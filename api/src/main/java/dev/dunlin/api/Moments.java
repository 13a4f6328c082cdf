package dev.dunlin.api;

import static dev.dunlin.api.DunlinException.badInput;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Pattern;

/** Points in time as people type them. */
public final class Moments {
    private static final Pattern TIME = Pattern.compile("\\d\\d?:\\d\\d");
    private static final Pattern DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");
    private static final Pattern LOCAL = Pattern.compile(DATE + "T[\\d:.]+");
    private static final Pattern DURATION = Pattern.compile("[\\d.][\\d.a-z ]*[a-z]", Pattern.CASE_INSENSITIVE);
    private static final Duration FARTHEST = Duration.ofDays(100 * 365);

    private Moments() {}

    /**
     * Reads {@code 2027-03-31 18:00}, the same with an offset as in ISO 8601, {@code 2027-03-31} for the end of that day,
     * {@code 18:00} for when the clock next shows that, or {@code 8h} from now.
     */
    public static Instant parse(String text, ZonedDateTime now) {
        String plain = text.strip();
        try {
            if (TIME.matcher(plain).matches()) {
                LocalTime time = LocalTime.parse(plain.length() == 4 ? "0" + plain : plain);
                ZonedDateTime today = now.with(time);
                return (today.isAfter(now) ? today : now.plusDays(1).with(time)).toInstant();
            }
            if (DATE.matcher(plain).matches()) {
                return LocalDate.parse(plain)
                        .plusDays(1)
                        .atStartOfDay(now.getZone())
                        .toInstant();
            }
            if (DURATION.matcher(plain).matches()) {
                Duration wait = Units.parseDuration(plain);
                if (wait.compareTo(FARTHEST) > 0) {
                    throw badInput("'" + text + "' is more than 100 years from now.");
                }
                return now.toInstant().plus(wait);
            }
            String iso = plain.replaceFirst(" +", "T");
            if (DATE.matcher(iso).lookingAt()) {
                return LOCAL.matcher(iso).matches()
                        ? LocalDateTime.parse(iso).atZone(now.getZone()).toInstant()
                        : OffsetDateTime.parse(iso).toInstant();
            }
        } catch (DateTimeException e) {
            // Reported below, like any other text.
        }
        throw badInput("'" + text + "' is not a time. Write it as '2027-03-31 18:00', 2027-03-31, 18:00 or 8h.");
    }

    /** To the second, in this machine's zone and with its offset, so that {@link #parse} reads it anywhere. */
    public static String format(long epochMillis) {
        return DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ssXXX", Locale.ROOT)
                .format(Instant.ofEpochMilli(epochMillis).atZone(ZoneId.systemDefault()));
    }

    /** Rounded up, so that {@link #parse} reads no earlier moment from it. */
    public static String formatWait(long millis) {
        long unit = millis < 3_600_000 ? 1000 : millis < 86_400_000 ? 60_000 : 3_600_000;
        return Units.formatMillis((millis + unit - 1) / unit * unit);
    }
}
