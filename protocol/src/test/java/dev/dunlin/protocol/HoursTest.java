package dev.dunlin.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.DunlinException;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class HoursTest {
    private static final long MINUTE = 60_000;
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    /** Clocks that change by an hour, by half an hour, at midnight, by a whole day, and never. */
    private static final List<String> ZONES = List.of(
            "Europe/Berlin",
            "America/New_York",
            "Australia/Lord_Howe",
            "America/Sao_Paulo",
            "Pacific/Apia",
            "Asia/Kathmandu");

    private record Part(int firstDay, int days, int start, int minutes) {
        @Override
        public String toString() {
            int end = (start + minutes) % 1440;
            return "%s-%s %d:%02d-%02d:%02d"
                    .formatted(
                            DayOfWeek.of(firstDay + 1),
                            DayOfWeek.of((firstDay + days - 1) % 7 + 1),
                            start / 60,
                            start % 60,
                            end / 60,
                            end % 60);
        }

        boolean covers(LocalDateTime wall) {
            return Stream.of(wall.toLocalDate(), wall.toLocalDate().minusDays(1))
                    .filter(day -> Math.floorMod(day.getDayOfWeek().getValue() - 1 - firstDay, 7) < days)
                    .map(day -> day.atStartOfDay().plusMinutes(start))
                    .anyMatch(begin -> !wall.isBefore(begin) && wall.isBefore(begin.plusMinutes(minutes)));
        }
    }

    @Property(tries = 150, seed = "1")
    void intervalsAreJustWhenTheWallClockShowsASpan(@ForAll long seed) {
        Random random = new Random(seed);
        ZoneId zone = ZoneId.of(ZONES.get(random.nextInt(ZONES.size())));
        List<Part> parts = Stream.generate(() -> new Part(
                        random.nextInt(7),
                        1 + random.nextInt(7),
                        15 * random.nextInt(random.nextBoolean() ? 16 : 96),
                        15 * (1 + random.nextInt(random.nextBoolean() ? 12 : 95))))
                .limit(1 + random.nextInt(3))
                .toList();
        Instant near = Instant.parse("2011-01-01T00:00:00Z").plus(Duration.ofDays(random.nextInt(500)));
        ZoneOffsetTransition change = zone.getRules().nextTransition(near);
        long from = (change == null ? near : change.getInstant()).toEpochMilli() - 15 * MINUTE * random.nextInt(400);
        long to = from + 8 * 1440 * MINUTE;
        long until = random.nextBoolean() ? Hours.NEVER : from + 15 * MINUTE * random.nextInt(800);
        Hours hours = Hours.parse(parts.stream().map(Part::toString).collect(Collectors.joining("; ")), zone)
                .until(until);

        List<Long> changes = new ArrayList<>();
        boolean open = false;
        for (long at = from; at < to; at += 15 * MINUTE) {
            LocalDateTime wall = LocalDateTime.ofInstant(Instant.ofEpochMilli(at), zone);
            if (open != (at < until && parts.stream().anyMatch(part -> part.covers(wall)))) {
                open = !open;
                changes.add(at);
            }
            assertThat(hours.openAt(at + random.nextInt(15 * 60_000)))
                    .as("%s at %s", hours, wall)
                    .isEqualTo(open);
        }
        assertThat(hours.intervals(from)
                        .flatMap(each -> Stream.of(each.startMillis(), each.endMillis()))
                        .takeWhile(at -> at < to))
                .as("%s", hours)
                .containsExactlyElementsOf(changes);
    }

    private static long berlin(String time) {
        return LocalDateTime.parse(time).atZone(BERLIN).toInstant().toEpochMilli();
    }

    @Test
    void aNightIsShorterOrLongerWhenTheClocksChange() {
        Hours nights = Hours.parse("22:00-06:00", BERLIN);
        assertThat(nights.intervals(berlin("2027-03-27T12:00")).limit(2))
                .map(night -> night.millis() / 60 / MINUTE)
                .containsExactly(7L, 8L);
        assertThat(nights.intervals(berlin("2027-10-30T12:00")).limit(2))
                .map(night -> night.millis() / 60 / MINUTE)
                .containsExactly(9L, 8L);
    }

    @Test
    void spansThatTouchAreOneEvenAcrossTheEndOfTheWeek() {
        Hours hours = Hours.parse("Mon-Fri 22:00-07:55; Sat,Sun; mon 0:00 – 7:55", BERLIN);
        assertThat(hours.intervals(berlin("2027-01-08T12:00")).findFirst())
                .contains(new Hours.Interval(berlin("2027-01-08T22:00"), berlin("2027-01-11T07:55")));
        assertThat(hours.whyClosed(berlin("2027-01-08T12:00")))
                .isEqualTo("It is outside its hours until Fri 22:00 (Europe/Berlin).");
        assertThat(Hours.parse("Mon-Fri 22:00-07:55, Sat-Sun, 00:00-24:00", BERLIN)
                        .spans())
                .isEqualTo(Hours.parse("Mon-Fri 22:00-07:55; Sat,Sun", BERLIN).spans());
        assertThat(Hours.parse("Wed-Tue", BERLIN).intervals(5)).containsExactly(new Hours.Interval(5, Hours.NEVER));
        assertThat(Hours.ALWAYS.until(9).intervals(5)).containsExactly(new Hours.Interval(5, 9));
    }

    @Test
    void aMistakeIsNamed() {
        Map.of(
                        "",
                        "names neither",
                        "Mon-Fry",
                        "'Mon-Fry'",
                        "22:00-07:55 Mon-Fri",
                        "Write days first",
                        "Sun; 22:00-07:55, Sat",
                        "'Sat' follows times",
                        "Mon 22-7",
                        "'22-7'",
                        "9:00-25:00",
                        "no clock shows",
                        "9:60-10:00",
                        "no clock shows",
                        "Sat 8:00-8:00",
                        "00:00-24:00",
                        "Mon ".repeat(300),
                        "1000 characters")
                .forEach((text, hint) -> assertThatThrownBy(() -> Hours.parse(text, BERLIN))
                        .isInstanceOf(DunlinException.class)
                        .hasMessageContaining(hint));
    }
}
