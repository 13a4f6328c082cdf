package dev.dunlin.client;

import dev.dunlin.api.EventFilter;
import dev.dunlin.api.PoolEvent;
import dev.dunlin.api.Webhook;
import dev.dunlin.client.http.WebhooksApi;
import java.net.URI;
import java.util.List;

/** The addresses to which the server posts events. Administrators see everyone's, and choose the hosts. */
public final class Webhooks {
    private final WebhooksApi api;

    Webhooks(WebhooksApi api) {
        this.api = api;
    }

    /** For events from now on. Keep the secret: nothing shows it again. */
    public Webhook.Added add(URI url, EventFilter filter) {
        return add(url, filter, PoolEvent.NOW);
    }

    public Webhook.Added add(URI url, EventFilter filter, String after) {
        return api.add(new Webhook.Request(url.toString(), filter, after));
    }

    public List<Webhook> list() {
        return api.list();
    }

    public void remove(String id) {
        api.remove(id);
    }

    public List<String> hosts() {
        return api.hosts();
    }

    /** @param host HOST for the usual port of a URL's scheme, or HOST:PORT */
    public void allow(String host) {
        api.allow(host);
    }

    public void disallow(String host) {
        api.disallow(host);
    }
}
