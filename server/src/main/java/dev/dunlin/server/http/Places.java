package dev.dunlin.server.http;

import io.javalin.http.Context;
import java.util.HashMap;
import java.util.Map;

/** Bounds the requests of one kind that are open at once: in all, and for each party. */
public final class Places {
    public interface Place extends AutoCloseable {
        @Override
        void close();
    }

    private final String what;
    private final int most;
    private final int mostPerCaller;
    private final Map<String, Integer> taken = new HashMap<>();
    private int total;

    public Places(String what, int most, int mostPerCaller) {
        this.what = what;
        this.most = most;
        this.mostPerCaller = mostPerCaller;
    }

    Place take(Context context) {
        return take(context, Quotas.party(Gate.caller(context)));
    }

    public Place takeAsStranger(Context context) {
        return take(context, Quotas.stranger(context));
    }

    private synchronized Place take(Context context, String caller) {
        if (taken.getOrDefault(caller, 0) >= mostPerCaller) {
            throw Quotas.busy(context, mostPerCaller, what + " for " + caller);
        }
        if (total >= most) {
            throw Quotas.busy(context, most, what);
        }
        total++;
        taken.merge(caller, 1, Integer::sum);
        return () -> release(caller);
    }

    private synchronized void release(String caller) {
        total--;
        taken.computeIfPresent(caller, (_, count) -> count == 1 ? null : count - 1);
    }
}
