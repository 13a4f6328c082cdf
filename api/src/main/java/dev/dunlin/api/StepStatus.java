package dev.dunlin.api;

import java.util.List;

/** One step of a workflow. Its tasks have the numbers from {@code firstTask} on. */
public record StepStatus(
        String name, int firstTask, Counts counts, List<String> after, List<String> afterEach, Step.When when) {
    public IndexRanges.Range tasks() {
        return new IndexRanges.Range(firstTask, (int) (firstTask + counts.total() - 1), 1);
    }
}
