package dev.dunlin.core.prediction;

/** One user's tasks that run the same thing. */
record Kind(String user, String name) {
    static Kind of(Work work) {
        return new Kind(work.user(), work.kind());
    }
}
