package dev.dunlin.core.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

class TaskCountersTest {
    @Property(seed = "1", tries = 200)
    void countsAsAnArrayDoes(@ForAll @Size(max = 60) List<@Size(max = 8) Set<@IntRange(max = 9) Integer>> steps) {
        TaskCounters counters = new TaskCounters(List.of());
        int[] expected = new int[10];
        for (Set<Integer> step : steps) {
            RoaringBitmap tasks = new RoaringBitmap();
            step.forEach(tasks::add);
            if (step.size() == 1) {
                counters.clear(tasks);
                step.forEach(task -> expected[task] = 0);
            } else {
                counters.increment(tasks);
                step.forEach(task -> expected[task]++);
            }
            assertThat(tasks.getCardinality())
                    .as("the caller's set is left alone")
                    .isEqualTo(step.size());
        }
        TaskCounters copy = new TaskCounters(counters.copy());
        counters.increment(RoaringBitmap.bitmapOfRange(0, 10));
        for (int task = 0; task < 10; task++) {
            assertThat(copy.get(task)).isEqualTo(expected[task]);
            assertThat(copy.nonZero().contains(task)).isEqualTo(expected[task] > 0);
            assertThat(counters.get(task)).isEqualTo(expected[task] + 1);
        }
    }

    @Test
    void tenMillionEqualCountsTakeLittleRoom() {
        TaskCounters counters = new TaskCounters(List.of());
        for (int i = 0; i < 3; i++) {
            counters.increment(RoaringBitmap.bitmapOfRange(1, 10_000_001));
        }
        assertThat(counters.get(10_000_000)).isEqualTo(3);
        assertThat(counters.copy().stream()
                        .mapToInt(RoaringBitmap::serializedSizeInBytes)
                        .sum())
                .isLessThan(10_000);
    }
}
