package dev.dunlin.server.http;

import dev.dunlin.api.DunlinException;
import dev.dunlin.protocol.wire.Http;
import dev.dunlin.server.access.Caller;
import dev.dunlin.server.access.Networks;
import io.javalin.http.Context;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;

/** Keeps one party from using up the server. Tokens cost nothing to make or to make up, so it never counts by token. */
public final class Quotas {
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

    /** Machines count apart from their owner, who must still be able to revoke one that runs wild. */
    static String party(Caller caller) {
        return (caller.person() ? "user " : "the agents and tasks of ") + caller.user();
    }

    static String stranger(Context context) {
        return "the address " + Networks.of(context.ip());
    }

    void count(Context context, Caller caller) {
        count(context, party(caller));
    }

    /** For a request whose token is not known to be valid, or that needs none. */
    void countStranger(Context context) {
        count(context, stranger(context));
    }

    private synchronized void count(Context context, String party) {
        long now = nanos.getAsLong();
        if (now - secondBeganAt >= SECOND_NANOS) {
            secondBeganAt = now;
            requests.clear();
        }
        if (requests.computeIfAbsent(party, _ -> new AtomicInteger()).incrementAndGet() > perSecond) {
            throw busy(context, perSecond, "requests a second from " + party);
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
