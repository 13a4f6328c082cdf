package dev.dunlin.core.prediction;

/**
 * Decides which runs to keep in a fixed number of slots. Half are the latest. The others are older and as varied as
 * possible, so that a thousand equal tasks do not push out the few that were larger.
 */
final class Reservoir {
    private static final int COPIES = 3;

    /** Both from the oldest run to the latest. Equal tasks on one machine have one signature. */
    private final int[] signatures;

    private final int[] slots;
    private int size;
    private int turn;

    Reservoir(int capacity) {
        signatures = new int[capacity];
        slots = new int[capacity];
    }

    /** Returns the new run's slot. Slots are first given out in order. */
    int add(int signature) {
        int slot = size;
        if (size == slots.length) {
            int leaving = leaving();
            slot = slots[leaving];
            size--;
            System.arraycopy(slots, leaving + 1, slots, leaving, size - leaving);
            System.arraycopy(signatures, leaving + 1, signatures, leaving, size - leaving);
        }
        restore(slot, signature);
        return slot;
    }

    void restore(int slot, int signature) {
        slots[size] = slot;
        signatures[size++] = signature;
    }

    private int leaving() {
        int middle = size / 2;
        int oldestCopy = middle;
        int copies = 0;
        for (int i = middle - 1; i >= 0; i--) {
            if (signatures[i] == signatures[middle]) {
                oldestCopy = i;
                copies++;
            }
        }
        turn = turn * 1_664_525 + 1_013_904_223;
        return copies >= COPIES ? oldestCopy : (turn >>> 16) % (middle + 1);
    }

    /** @param rank 0 for the oldest run */
    int slot(int rank) {
        return slots[rank];
    }
}
