package dev.dunlin.core.job;

import java.util.ArrayList;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/**
 * A small count for each task, kept as one bitmap for each bit of the count. Ten million tasks that all failed once
 * then cost a few bytes, where a map would cost hundreds of megabytes.
 */
final class TaskCounters {
    private final List<RoaringBitmap> bits;

    TaskCounters(List<RoaringBitmap> bits) {
        this.bits = new ArrayList<>(bits);
    }

    int get(int task) {
        int count = 0;
        for (int bit = 0; bit < bits.size(); bit++) {
            count |= bits.get(bit).contains(task) ? 1 << bit : 0;
        }
        return count;
    }

    void increment(RoaringBitmap tasks) {
        RoaringBitmap carry = tasks;
        for (int bit = 0; !carry.isEmpty(); bit++) {
            if (bit == bits.size()) {
                bits.add(new RoaringBitmap());
            }
            RoaringBitmap overflow = RoaringBitmap.and(bits.get(bit), carry);
            bits.get(bit).xor(carry);
            carry = overflow;
        }
    }

    /** For a task whose count is 0. */
    void start(int task, int count) {
        for (int bit = 0; count >> bit != 0; bit++) {
            if (bit == bits.size()) {
                bits.add(new RoaringBitmap());
            }
            if ((count >> bit & 1) != 0) {
                bits.get(bit).add(task);
            }
        }
    }

    void clear(RoaringBitmap tasks) {
        bits.forEach(bit -> bit.andNot(tasks));
    }

    boolean any() {
        return !bits.isEmpty();
    }

    RoaringBitmap nonZero() {
        return RoaringBitmap.or(bits.iterator());
    }

    List<RoaringBitmap> copy() {
        return bits.stream().map(TaskSets::compact).toList();
    }
}
