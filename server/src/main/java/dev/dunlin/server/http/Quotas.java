package dev.dunlin.server.http;

import dev.dunlin.api.DunlinException;
import dev.dunlin.protocol.wire.Http;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;

/** Keeps one caller from using up the server. Callers are told apart by their tokens, or without one by their address. */
public final class Quotas implements WebServer.Routes {
    private static final long SECOND_NANOS = 1_000_000_000;

    private final int perSecond;
    private final LongSupplier nanos;
    private final Map<String, AtomicInteger> requests = new HashMap<>();
    private long secondBeganAt;

    public Quotas(int perSecond, LongSupplier nanos) {
        this.perSecond = perSecond;
        this.nanos = nanos;
        secondBeganAt = nanos.getAsLong();
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.before(this::count);
        routes.wsBeforeUpgrade(this::count);
    }

    static String caller(Context context) {
        return Objects.requireNonNullElseGet(context.header("Authorization"), context::ip);
    }

    private synchronized void count(Context context) {
        long now = nanos.getAsLong();
        if (now - secondBeganAt >= SECOND_NANOS) {
            secondBeganAt = now;
            requests.clear();
        }
        if (requests.computeIfAbsent(caller(context), _ -> new AtomicInteger()).incrementAndGet() > perSecond) {
            throw busy(context, perSecond, "requests a second from one caller");
        }
    }

    /** Sets the status too, because a refused link gets no reply that is made from the exception. */
    public static DunlinException busy(Context context, int limit, String what) {
        context.status(Http.TOO_MANY_REQUESTS).header(Http.RETRY_HEADER, "1");
        return new DunlinException(
                DunlinException.Code.BUSY,
                String.format(Locale.ROOT, "The server is at its limit of %,d %s.", limit, what));
    }
}
