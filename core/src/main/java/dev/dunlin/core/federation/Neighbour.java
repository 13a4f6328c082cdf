package dev.dunlin.core.federation;

import dev.dunlin.api.DiscoveryStrategy.Trigger;
import dev.dunlin.api.DiscoveryStrategy.Upkeep;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a pool and one neighbour have told each other, for as long as their link lasts. */
final class Neighbour {
    private static final long LONG_AGO = Long.MIN_VALUE / 2;

    final String name;

    /** Null until it says something, and again when that has expired. */
    @Nullable
    Advert heard;

    long heardMillis;

    @Nullable
    Advert told;

    /** Whether there may be something new to tell it. */
    boolean behind = true;

    /** Whether a request came for something that it was told of, and that is gone. */
    boolean misled;

    private long pushedMillis = LONG_AGO;
    private long pulledMillis = LONG_AGO;

    Neighbour(String name) {
        this.name = name;
    }

    List<Capability> entries() {
        return heard == null ? List.of() : heard.entries();
    }

    /** Returns whether the table has changed. */
    boolean hear(Advert advert, long now) {
        Advert old = heard;
        if (old != null && advert.version() < old.version()) {
            return false;
        }
        heard = advert;
        heardMillis = now;
        return old == null || !old.saysAs(advert);
    }

    /** Returns whether the table has changed. */
    boolean expire(long lifetimeMillis, long now) {
        boolean expired = heard != null && lifetimeMillis > 0 && now - heardMillis >= lifetimeMillis;
        if (expired) {
            heard = null;
        }
        return expired;
    }

    /** Drops the entries of a pool that has refused. */
    void forget(String pool) {
        if (heard != null) {
            List<Capability> rest = heard.entries().stream()
                    .filter(entry -> !pool.equals(entry.pool()))
                    .toList();
            heard = new Advert(heard.version(), rest, heard.partial());
        }
    }

    Advert tell(Advert advert) {
        told = advert;
        behind = false;
        misled = false;
        return advert;
    }

    /** Takes back what it was told, which would otherwise be trusted for ever. */
    void retract(long version, List<Bulletin.Addressed> due) {
        if (told != null) {
            told = null;
            Advert nothing = new Advert(version, List.of(), true);
            due.add(new Bulletin.Addressed(name, new Bulletin(Bulletin.Cause.PUSH, nothing)));
        }
    }

    /** Adds the messages that are due. */
    void keepUp(Upkeep upkeep, Supplier<Advert> current, long now, List<Bulletin.Addressed> due) {
        if ((upkeep.pushMillis() > 0 && now - pushedMillis >= upkeep.pushMillis())
                || hasNews(upkeep.pushOn(), current)) {
            pushedMillis = now;
            due.add(new Bulletin.Addressed(name, new Bulletin(Bulletin.Cause.PUSH, tell(current.get()))));
        }
        if (upkeep.pullMillis() > 0 && now - pulledMillis >= upkeep.pullMillis()) {
            pulledMillis = now;
            due.add(new Bulletin.Addressed(name, new Bulletin(Bulletin.Cause.PULL, Advert.EMPTY)));
        }
    }

    private boolean hasNews(Trigger trigger, Supplier<Advert> current) {
        if (trigger == Trigger.NEVER || !(behind || misled)) {
            return false;
        }
        boolean anyChange = trigger == Trigger.CHANGE || misled;
        behind = false;
        misled = false;
        return told == null || !(anyChange ? told.saysAs(current.get()) : told.covers(current.get()));
    }
}
