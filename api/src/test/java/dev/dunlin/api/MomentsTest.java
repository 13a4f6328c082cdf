package dev.dunlin.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MomentsTest {
    /** The clocks go forward in the night that follows. */
    private static final ZonedDateTime NOW = ZonedDateTime.parse("2027-03-27T12:00+01:00[Europe/Berlin]");

    @Test
    void eachFormIsRead() {
        Map.of(
                        "18:00",
                        "2027-03-27T17:00:00Z",
                        "7:55",
                        "2027-03-28T05:55:00Z",
                        "2027-03-28",
                        "2027-03-28T22:00:00Z",
                        "2027-03-28 18:00",
                        "2027-03-28T16:00:00Z",
                        "2027-03-28T18:00:05Z",
                        "2027-03-28T18:00:05Z",
                        "2027-03-28 18:00-05:00",
                        "2027-03-28T23:00:00Z",
                        " 1d30m ",
                        "2027-03-28T11:30:00Z")
                .forEach((text, moment) ->
                        assertThat(Moments.parse(text, NOW)).as(text).isEqualTo(Instant.parse(moment)));
    }

    @Test
    void whatCouldMeanTwoThingsOrNothingIsRefused() {
        for (String text : List.of(
                "",
                "2027",
                "18:00:00",
                "25:00",
                "2027-02-30",
                "03/04/2027",
                "tomorrow",
                "8x",
                "999999999d",
                "+999999999-01-01T00:00Z")) {
            assertThatThrownBy(() -> Moments.parse(text, NOW))
                    .isInstanceOf(DunlinException.class)
                    .hasMessageContaining("'" + text + "'");
        }
    }
}
