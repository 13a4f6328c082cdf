package dev.dunlin.client;

import dev.dunlin.api.DunlinException;
import dev.dunlin.api.EventFilter;
import dev.dunlin.api.PoolEvent;
import dev.dunlin.client.http.EventsApi;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A listener at work. It gets one event at a time, on a thread of its own, and waits for a server for as long as it takes. */
public final class Listening implements AutoCloseable {
    private final CompletableFuture<String> ended = new CompletableFuture<>();
    private volatile String cursor;

    private Listening(String cursor) {
        this.cursor = cursor;
    }

    static Listening start(EventsApi api, EventFilter filter, String after, Consumer<PoolEvent> listener) {
        // Here, so that a wrong filter fails in the caller, and so that "now" is before whatever the caller does next.
        String now = api.read(filter, PoolEvent.NOW, false, event -> {});
        Listening listening = new Listening(after.equals(PoolEvent.NOW) ? now : after);
        Thread thread = new Thread(() -> listening.run(api, filter, listener), "dunlin-listener");
        thread.setDaemon(true);
        thread.start();
        return listening;
    }

    private void run(EventsApi api, EventFilter filter, Consumer<PoolEvent> listener) {
        EventsApi.Reader reader = new EventsApi.Reader() {
            @Override
            public void event(PoolEvent event) {
                checkOpen();
                try {
                    listener.accept(event);
                } catch (RuntimeException | Error e) {
                    fail(e);
                    checkOpen();
                }
                cursor = event.cursor();
            }

            @Override
            public void reached(String later) {
                checkOpen();
                cursor = later;
            }
        };
        while (!ended.isDone()) {
            try {
                api.read(filter, cursor, true, reader);
            } catch (RuntimeException e) {
                if (!(e instanceof DunlinException refusal && refusal.code() == DunlinException.Code.UNAVAILABLE)) {
                    fail(e);
                }
            }
        }
    }

    private void checkOpen() {
        if (ended.isDone()) {
            throw new CancellationException();
        }
    }

    private void fail(Throwable cause) {
        if (ended.completeExceptionally(cause)) {
            System.getLogger(Dunlin.class.getName())
                    .log(System.Logger.Level.WARNING, "A listener has stopped at the cursor " + cursor + ": " + cause);
        }
    }

    /** From where to go on: after the last event for which the listener has returned. */
    public String cursor() {
        return cursor;
    }

    /** Completes with the cursor when it is closed. Fails if the listener throws, or if the server refuses it. */
    public CompletableFuture<String> ended() {
        return ended.copy();
    }

    /** Does not wait for a call of the listener that is under way. */
    @Override
    public void close() {
        ended.complete(cursor);
    }
}
