package dev.dunlin.server.events;

import static dev.dunlin.api.DunlinException.badInput;
import static dev.dunlin.api.DunlinException.notFound;

import dev.dunlin.api.Credential;
import dev.dunlin.api.DunlinException;
import dev.dunlin.api.EventFilter;
import dev.dunlin.api.Limits;
import dev.dunlin.api.Webhook;
import dev.dunlin.core.Decisions;
import dev.dunlin.protocol.wire.Secrets;
import dev.dunlin.server.access.Caller;
import dev.dunlin.server.engine.Engine;
import dev.dunlin.server.engine.Round;
import dev.dunlin.store.EventCursor;
import dev.dunlin.store.WebhookStore;
import java.net.URI;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Adds, lists and removes webhooks, and keeps a courier for each while this server is the active one. */
public final class Webhooks implements Engine.Listener, AutoCloseable {
    private final Engine engine;
    private final Events events;
    private final Map<String, Courier> couriers = new ConcurrentHashMap<>();
    private volatile boolean delivers;
    private volatile boolean changed = true;

    /** @param delivers false for a server that lasts only as long as one command */
    public Webhooks(Engine engine, Events events, boolean delivers) {
        this.engine = engine;
        this.events = events;
        this.delivers = delivers;
    }

    /** @param key makes a request that is sent again the same webhook */
    public Webhook.Added add(Caller caller, String url, EventFilter filter, String after, @Nullable String key) {
        URI address = Hosts.url(url);
        EventCursor from = events.cursor(after);
        var hook = new WebhookStore.Hook(
                Secrets.id(key == null ? Secrets.fresh() : caller.user() + " " + key),
                caller.user(),
                caller.is(Credential.Kind.HOME),
                url,
                filter,
                Secrets.fresh());
        WebhookStore.Hook stored = engine.change(0, round -> {
            WebhookStore store = round.store().webhooks();
            List<WebhookStore.Hook> all =
                    store.all().stream().map(WebhookStore.Row::hook).toList();
            List<WebhookStore.Hook> own = all.stream()
                    .filter(other -> other.user().equals(hook.user()))
                    .toList();
            Optional<WebhookStore.Hook> same =
                    own.stream().filter(other -> other.id().equals(hook.id())).findFirst();
            if (same.isPresent()) {
                return same.get();
            }
            Hosts.refusal(address, store.hosts()).ifPresent(why -> {
                throw DunlinException.notAllowed(why);
            });
            if (own.size() >= Limits.WEBHOOKS_PER_USER || all.size() >= Limits.WEBHOOKS) {
                throw badInput("A user may have " + Limits.WEBHOOKS_PER_USER + " webhooks, and a pool "
                        + Limits.WEBHOOKS + ". Remove one first.");
            }
            store.add(hook, from, round.now());
            changed = true;
            return hook;
        });
        return new Webhook.Added(stored.id(), stored.secret());
    }

    public List<Webhook> list(Caller caller) {
        return engine.query(round -> visible(round, caller)).stream()
                .map(this::describe)
                .toList();
    }

    private static List<WebhookStore.Row> visible(Round round, Caller caller) {
        return round.store().webhooks().all().stream()
                .filter(row -> caller.actsFor(row.hook().user()))
                .toList();
    }

    private Webhook describe(WebhookStore.Row row) {
        WebhookStore.Hook hook = row.hook();
        Courier courier = couriers.get(hook.id());
        WebhookStore.Progress progress = courier == null ? row.progress() : courier.progress();
        return new Webhook(
                hook.id(),
                hook.user(),
                hook.url(),
                hook.filter(),
                progress.cursor().toString(),
                courier == null ? null : courier.lagMillis(),
                courier == null ? 0 : courier.failures(),
                progress.lastError());
    }

    /** Returns those that are left. */
    public List<Webhook> remove(Caller caller, String id) {
        engine.tidy(round -> {
            if (visible(round, caller).stream().noneMatch(row -> row.hook().id().equals(id))) {
                throw notFound("There is no webhook " + id + ". 'dunlin webhooks' lists them.");
            }
            round.store().webhooks().remove(id);
            changed = true;
            return id;
        });
        return list(caller);
    }

    public List<String> hosts() {
        return engine.query(round -> round.store().webhooks().hosts());
    }

    public List<String> allow(String text) {
        String host = Hosts.entry(text);
        engine.change(0, round -> {
            round.store().webhooks().allow(host);
            return host;
        });
        couriers.values().forEach(Courier::hurry);
        return hosts();
    }

    public List<String> disallow(String text) {
        String host = Hosts.entry(text);
        engine.tidy(round -> {
            if (!round.store().webhooks().hosts().contains(host)) {
                throw notFound(host + " is not among the allowed hosts. 'dunlin webhooks hosts' lists them.");
            }
            round.store().webhooks().disallow(host);
            return host;
        });
        return hosts();
    }

    @Override
    public void committed(Round round, Decisions decisions) {
        if (changed && delivers) {
            changed = false;
            Set<String> gone = new HashSet<>(couriers.keySet());
            for (WebhookStore.Row row : round.store().webhooks().all()) {
                if (!gone.remove(row.hook().id())) {
                    Courier courier = new Courier(engine, events, row);
                    couriers.put(row.hook().id(), courier);
                    courier.start();
                }
            }
            gone.forEach(this::dismiss);
        }
    }

    private void dismiss(String id) {
        Optional.ofNullable(couriers.remove(id)).ifPresent(Courier::stop);
    }

    /** Another server may take over. Whichever is active next goes on from the stored cursors. */
    @Override
    public void failed() {
        changed = true;
        couriers.keySet().forEach(this::dismiss);
    }

    @Override
    public void close() {
        delivers = false;
        try {
            if (!couriers.isEmpty()) {
                engine.tidy(round -> couriers.values().stream()
                        .map(courier -> courier.save(round))
                        .toList());
            }
        } catch (DunlinException e) {
            // What was delivered since the last save is delivered again.
        } finally {
            couriers.keySet().forEach(this::dismiss);
        }
    }
}
