package dev.dunlin.agent;

import dev.dunlin.api.LoadSample;
import dev.dunlin.api.LogLine;
import dev.dunlin.protocol.Diary;
import dev.dunlin.protocol.FromAgent;
import java.util.List;
import java.util.Optional;

/** The agent's own {@link Diary}, and how much of it the server has. Any thread may write to it. */
public final class Logbook {
    private final Diary diary = new Diary();
    private long lastMillis;
    private long sentMillis;
    private volatile Runnable reader = () -> {};

    /** A line of the agent's log. */
    public void note(String line) {
        synchronized (this) {
            diary.add(new FromAgent.Entries(List.of(new LogLine(stamp(), line)), List.of()));
        }
        reader.run();
    }

    synchronized void note(double cpu, double memory, int running) {
        diary.add(new FromAgent.Entries(List.of(), List.of(new LoadSample(stamp(), cpu, memory, running))));
    }

    private long stamp() {
        lastMillis = Math.max(lastMillis + 1, System.currentTimeMillis());
        return lastMillis;
    }

    /** @param wake must not block */
    void onLine(Runnable wake) {
        reader = wake;
    }

    /** A new link may lead to a server that has none of it. */
    synchronized void rewind() {
        sentMillis = 0;
    }

    synchronized Optional<FromAgent.Entries> takeUnsent() {
        long after = sentMillis;
        sentMillis = lastMillis;
        return after == lastMillis
                ? Optional.empty()
                : Optional.of(new FromAgent.Entries(diary.logAfter(after), diary.loadAfter(after)));
    }
}
