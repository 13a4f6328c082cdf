package dev.dunlin.agent.run;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Hands out devices by index, each to one slot at a time. */
final class Gpus {
    static final String VARIABLE = "CUDA_VISIBLE_DEVICES";

    private final List<String> indexes;
    private final Set<String> used = new HashSet<>();

    Gpus(List<String> indexes) {
        this.indexes = indexes;
    }

    /** The server never grants more than there are, so this waits only for a slot that is about to close. */
    synchronized List<String> acquire(int count) {
        while (indexes.size() - used.size() < count) {
            try {
                wait();
            } catch (InterruptedException e) {
                throw new IllegalStateException("slots are never interrupted", e);
            }
        }
        if (count == 0) {
            return List.of();
        }
        List<String> chosen = indexes.stream()
                .filter(index -> !used.contains(index))
                .limit(count)
                .toList();
        used.addAll(chosen);
        return chosen;
    }

    synchronized void release(List<String> devices) {
        devices.forEach(used::remove);
        notifyAll();
    }
}
