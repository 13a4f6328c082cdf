package dev.dunlin.server.events;

import dev.dunlin.api.DunlinException;
import dev.dunlin.api.Role;
import dev.dunlin.api.Webhook;
import dev.dunlin.server.engine.Engine;
import dev.dunlin.server.engine.Round;
import dev.dunlin.store.EventCursor;
import dev.dunlin.store.EventPage;
import dev.dunlin.store.StoreException;
import dev.dunlin.store.WebhookStore;
import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers one webhook's events in order, on a thread of its own. That thread is never interrupted, as it may be running
 * a round of the engine.
 */
final class Courier {
    private static final Logger LOG = LoggerFactory.getLogger(Courier.class);
    private static final long FIRST_RETRY_MILLIS = 500;
    private static final long LONGEST_RETRY_MILLIS = 300_000;

    /** After it has caught up, so that a busy pool's events go in batches. */
    private static final long REST_MILLIS = 100;

    /** Each save is a commit of the engine's. */
    private static final Duration SAVE_INTERVAL = Duration.ofSeconds(1);

    /** @param user the only one whose jobs it may tell of; null for all */
    private record Rights(boolean exists, @Nullable String user, Optional<String> refusal) {}

    private final Engine engine;
    private final Events events;
    private final WebhookStore.Hook hook;
    private final CountDownLatch stopped = new CountDownLatch(1);
    private final Semaphore hurry = new Semaphore(0);
    private volatile @Nullable Poster poster;
    private volatile WebhookStore.Progress progress;
    private volatile @Nullable Delivery pending;
    private volatile int failures;
    private @Nullable String pendingFor;
    private WebhookStore.Progress saved;
    private long savedAtNanos = System.nanoTime() - SAVE_INTERVAL.toNanos();

    Courier(Engine engine, Events events, WebhookStore.Row row) {
        this.engine = engine;
        this.events = events;
        hook = row.hook();
        progress = row.progress();
        saved = row.progress();
    }

    void start() {
        Thread.ofPlatform().name("dunlin-webhook-" + hook.id()).daemon().start(this::run);
    }

    /** Does not block. */
    void stop() {
        stopped.countDown();
        hurry();
        Optional.ofNullable(poster).ifPresent(Poster::close);
    }

    /** Ends the wait for the next try. */
    void hurry() {
        hurry.release();
    }

    private boolean running() {
        return stopped.getCount() > 0;
    }

    WebhookStore.Progress progress() {
        return progress;
    }

    int failures() {
        return failures;
    }

    long lagMillis() {
        Delivery waiting = pending;
        return waiting == null ? 0 : Math.max(1, System.currentTimeMillis() - waiting.sinceMillis());
    }

    private void run() {
        try (Poster own = new Poster()) {
            poster = own;
            while (running()) {
                long pauseMillis = tryStep(own);
                var _ = hurry.tryAcquire(pauseMillis, TimeUnit.MILLISECONDS);
                hurry.drainPermits();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns how long to pause. */
    private long tryStep(Poster own) throws InterruptedException {
        try {
            long pauseMillis = step(own);
            if (!progress.equals(saved)
                    && (failures > 0 || System.nanoTime() - savedAtNanos >= SAVE_INTERVAL.toNanos())) {
                saved = engine.tidy(this::save);
                savedAtNanos = System.nanoTime();
            }
            return pauseMillis;
        } catch (DunlinException | StoreException e) {
            return SAVE_INTERVAL.toMillis(); // the engine reports trouble with the store
        } catch (RuntimeException e) {
            if (running()) {
                LOG.warn("The webhook {} failed", hook.id(), e);
            }
            return fail("The server failed; its log says why.");
        }
    }

    WebhookStore.Progress save(Round round) {
        WebhookStore.Progress now = progress;
        if (running()) {
            round.store().webhooks().save(hook.id(), now);
        }
        return now;
    }

    private long step(Poster own) throws InterruptedException {
        if (pending == null && !events.await(progress.cursor(), SAVE_INTERVAL)) {
            return 0;
        }
        Rights rights = engine.query(this::rights);
        if (!rights.exists() || !running()) {
            stop();
            return 0;
        }
        Delivery delivery = pending;
        boolean caughtUp = false;
        // What was read for an administrator is not sent once that user no longer is one.
        if (delivery == null || !Objects.equals(rights.user(), pendingFor)) {
            EventPage page = events.read(progress.cursor(), hook.filter(), rights.user());
            caughtUp = page.last();
            if (page.events().isEmpty()) {
                return advance(page.next(), caughtUp);
            }
            delivery = new Delivery(hook, page, System.currentTimeMillis());
            pending = delivery;
            pendingFor = rights.user();
        }
        Optional<String> error = rights.refusal().isPresent()
                ? rights.refusal()
                : own.post(delivery.request(System.currentTimeMillis()));
        return error.isPresent() ? fail(error.get()) : advance(delivery.next(), caughtUp);
    }

    private Rights rights(Round round) {
        WebhookStore store = round.store().webhooks();
        boolean admin = hook.home()
                || round.store()
                        .accounts()
                        .user(hook.user())
                        .filter(user -> user.role() == Role.ADMIN)
                        .isPresent();
        return new Rights(
                store.has(hook.id()), admin ? null : hook.user(), Hosts.refusal(URI.create(hook.url()), store.hosts()));
    }

    private long advance(EventCursor cursor, boolean caughtUp) {
        progress = new WebhookStore.Progress(cursor, progress.lastError());
        pending = null;
        failures = 0;
        return caughtUp ? REST_MILLIS : 0;
    }

    private long fail(String message) {
        int before = failures;
        progress =
                new WebhookStore.Progress(progress.cursor(), new Webhook.Failure(message, System.currentTimeMillis()));
        failures = before + 1;
        long millis = Math.min(FIRST_RETRY_MILLIS << Math.min(before, 20), LONGEST_RETRY_MILLIS);
        return millis - ThreadLocalRandom.current().nextLong(millis / 4);
    }
}
