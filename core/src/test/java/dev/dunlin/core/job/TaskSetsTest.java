package dev.dunlin.core.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.IndexRanges;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.RoaringBitmap;

class TaskSetsTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "0|0",
                "1,2,3,7|1-3,7",
                "0-11:5|0,5,10",
                "0-65535|0-65535",
                "1-10000000|1-10000000",
                "2147483640-2147483647|2147483640-2147483647",
                "2147483641-2147483647:6|2147483641,2147483647"
            })
    void givesTheShortestPlainRanges(String given, String expected) {
        assertThat(TaskSets.toRanges(TaskSets.of(IndexRanges.parse(given)))).hasToString(expected);
    }

    /** The bases put the tasks where a bitmap's containers and an int end. */
    @Property(seed = "1")
    void anySetSurvivesBeingWrittenAsRanges(@ForAll @Size(min = 1, max = 30) Set<@IntRange(max = 40) Integer> offsets) {
        RoaringBitmap tasks = new RoaringBitmap();
        for (int base : new int[] {0, 65_520, 1 << 30, Integer.MAX_VALUE - 40}) {
            offsets.forEach(offset -> tasks.add(base + offset));
        }
        assertThat(TaskSets.of(IndexRanges.parse(TaskSets.toRanges(tasks).toString()))
                        .toArray())
                .isEqualTo(tasks.toArray());
    }
}
