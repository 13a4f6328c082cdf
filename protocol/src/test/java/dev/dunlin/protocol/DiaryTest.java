package dev.dunlin.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.Limits;
import dev.dunlin.api.LoadSample;
import dev.dunlin.api.LogLine;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class DiaryTest {
    private final Diary diary = new Diary();

    private void add(long first, long last, String text) {
        diary.add(new FromAgent.Entries(
                LongStream.rangeClosed(first, last)
                        .mapToObj(at -> new LogLine(at, text))
                        .toList(),
                LongStream.rangeClosed(first, last)
                        .mapToObj(at -> new LoadSample(at, Double.NaN, 7, 0))
                        .toList()));
    }

    @Test
    void whatComesAgainIsKeptOnce() {
        add(1, 3, "first");
        add(2, 4, "again");
        assertThat(diary.logAfter(0)).map(LogLine::text).containsExactly("first", "again", "again", "again");
        assertThat(diary.loadAfter(3)).containsExactly(new LoadSample(4, 0, 1, 0));
    }

    @Test
    void onlyTheLatestIsKept() {
        add(1, 5000, "x".repeat(5000));
        assertThat(diary.loadAfter(0))
                .hasSize(Limits.LOAD_SAMPLES)
                .last()
                .extracting(LoadSample::atMillis)
                .isEqualTo(5000L);
        assertThat(diary.logAfter(0).stream()
                        .mapToInt(line -> line.text().length())
                        .sum())
                .isBetween(Limits.AGENT_LOG_CHARS / 2, Limits.AGENT_LOG_CHARS);
        add(5001, 10_000, "");
        assertThat(diary.logAfter(0)).hasSizeLessThan(2000);
    }
}
