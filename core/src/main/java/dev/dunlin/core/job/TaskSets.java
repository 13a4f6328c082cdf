package dev.dunlin.core.job;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.IndexRanges;
import java.util.ArrayList;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** Sets of task numbers, to and from the ranges that users write. */
public final class TaskSets {
    private TaskSets() {}

    public static RoaringBitmap of(IndexRanges indexes) {
        RoaringBitmap tasks = new RoaringBitmap();
        for (IndexRanges.Range range : indexes.ranges()) {
            if (range.step() == 1) {
                tasks.add((long) range.first(), range.last() + 1L);
            } else {
                for (long task = range.first(); task <= range.last(); task += range.step()) {
                    tasks.add((int) task);
                }
            }
        }
        return tasks;
    }

    public static RoaringBitmap of(List<Attempt> attempts) {
        RoaringBitmap tasks = new RoaringBitmap();
        attempts.forEach(attempt -> tasks.add(attempt.task()));
        return tasks;
    }

    public static IndexRanges toRanges(RoaringBitmap tasks) {
        List<IndexRanges.Range> ranges = new ArrayList<>();
        long first = tasks.nextValue(0);
        while (first >= 0) {
            long end = tasks.nextAbsentValue((int) first);
            ranges.add(new IndexRanges.Range((int) first, (int) (end - 1), 1));
            first = tasks.nextValue((int) end);
        }
        return new IndexRanges(ranges);
    }

    /** A copy in the smallest form. */
    static RoaringBitmap compact(RoaringBitmap tasks) {
        RoaringBitmap copy = tasks.clone();
        copy.runOptimize();
        return copy;
    }

    /** One from each of so many equal stretches. Not at the same place in each, since sweeps repeat their values. */
    public static int[] sample(RoaringBitmap tasks, int most) {
        long count = tasks.getLongCardinality();
        if (count <= most) {
            return tasks.toArray();
        }
        int[] sample = new int[most];
        for (int i = 0; i < most; i++) {
            long from = i * count / most;
            sample[i] = tasks.select((int) (from + (i + 1) * 0.618_034 % 1 * (double) ((i + 1) * count / most - from)));
        }
        return sample;
    }
}
