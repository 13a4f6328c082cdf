package dev.dunlin.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IndexRangesTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1-1000|1-1000|1000",
                "0-102:5|0-100:5|21",
                "7 - 9, 1,4|1,4,7-9|5",
                "001,002|1,2|2",
                "1,100|1,100|2",
                "0-2147483647|0-2147483647|2147483648"
            })
    void readsRanges(String text, String plain, long size) {
        assertThat(IndexRanges.parse(text)).hasToString(plain);
        assertThat(IndexRanges.parse(text).size()).isEqualTo(size);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1-|not a range",
                "-1|not a range",
                "1..5|not a range",
                "1,,2|not a range",
                "5-1|ends before",
                "1-5:0|step of 0",
                "1-5,5|overlap",
                "2147483648|over the limit",
                "1-10,000|comma inside a number"
            })
    void namesTheMistake(String text, String cause) {
        assertThatThrownBy(() -> IndexRanges.parse(text))
                .isInstanceOf(DunlinException.class)
                .hasMessageContaining(cause);
    }

    @Property(seed = "1")
    void countsAsALoopDoesAndReadsItsOwnText(
            @ForAll @IntRange(max = 1000) int first,
            @ForAll @IntRange(max = 1000) int length,
            @ForAll @IntRange(min = 1, max = 50) int step) {
        IndexRanges ranges = IndexRanges.parse(first + "-" + (first + length) + ":" + step);
        assertThat(ranges.size())
                .isEqualTo(IntStream.iterate(first, i -> i <= first + length, i -> i + step)
                        .count());
        assertThat(IndexRanges.parse(ranges.toString()).size()).isEqualTo(ranges.size());
    }
}
