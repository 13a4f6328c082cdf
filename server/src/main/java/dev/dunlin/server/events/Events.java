package dev.dunlin.server.events;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.EventFilter;
import dev.dunlin.core.Decisions;
import dev.dunlin.server.engine.Engine;
import dev.dunlin.server.engine.Round;
import dev.dunlin.store.EventCursor;
import dev.dunlin.store.EventLog;
import dev.dunlin.store.EventPage;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Lets readers read the event log, and wait for more of it. */
public final class Events implements Engine.Listener {
    private final Engine engine;
    private final EventLog log;

    /** Its waiters wake each other, so a commit costs the same however many there are. */
    private final AtomicReference<CountDownLatch> news = new AtomicReference<>(new CountDownLatch(1));

    private volatile long end;

    public Events(Engine engine, EventLog log) {
        this.engine = engine;
        this.log = log;
    }

    public EventCursor cursor(String text) {
        engine.checkActive();
        return log.cursor(text);
    }

    /** @param user the only one whose jobs it may show; null for all */
    public EventPage read(EventCursor from, EventFilter filter, @Nullable String user) {
        // A server that stands by hears of no commit, and must send its readers on.
        engine.checkActive();
        return log.read(from, filter, user);
    }

    /** Waits at most so long, and returns whether there is something to read at the cursor. */
    public boolean await(EventCursor cursor, Duration most) throws InterruptedException {
        CountDownLatch latch = requireNonNull(news.get());
        return end >= cursor.row() || (latch.await(most.toMillis(), TimeUnit.MILLISECONDS) && end >= cursor.row());
    }

    @Override
    public void committed(Round round, Decisions decisions) {
        if (round.store().cursor() != end) {
            end = round.store().cursor();
            wake();
        }
    }

    @Override
    public void failed() {
        wake();
    }

    private void wake() {
        requireNonNull(news.getAndSet(new CountDownLatch(1))).countDown();
    }
}
