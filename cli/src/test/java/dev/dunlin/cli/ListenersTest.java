package dev.dunlin.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.EventFilter;
import dev.dunlin.api.EventKind;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Limits;
import dev.dunlin.api.Options;
import dev.dunlin.api.PoolEvent;
import dev.dunlin.api.Role;
import dev.dunlin.api.Webhook;
import dev.dunlin.client.Dunlin;
import dev.dunlin.client.Listening;
import dev.dunlin.client.Webhooks;
import dev.dunlin.client.http.Api;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Listeners and webhooks on a server without agents, whose jobs end by being cancelled. */
class ListenersTest {
    private static final EventFilter FINISHES = EventFilter.ALL.withKinds(EventKind.JOB_FINISHED);

    @TempDir
    Path home;

    private InProcessServer pool;
    private Receiver receiver;
    private Dunlin dunlin;
    private Webhooks webhooks;

    @BeforeEach
    void start() throws IOException {
        pool = new InProcessServer(home);
        receiver = new Receiver();
        dunlin = Dunlin.connect(home);
        webhooks = dunlin.webhooks();
    }

    @AfterEach
    void stop() {
        dunlin.close();
        pool.close();
        receiver.close();
    }

    private void restart() {
        pool.close();
        pool = new InProcessServer(home);
    }

    private static long cancelled(Api api, String tasks) {
        long job = api.submit(JobSpec.command("true").array(tasks)).id();
        api.cancel(job, null);
        return job;
    }

    private Webhook hook() {
        return webhooks.list().getFirst();
    }

    @Test
    void listenerGoesOnOverARestartWithoutGapOrRepeat() {
        cancelled(pool.owner(), "1");
        List<PoolEvent> heard = new CopyOnWriteArrayList<>();
        Listening listening = dunlin.listen(EventFilter.ALL, heard::add);
        cancelled(pool.owner(), "1-3000");
        Sandbox.await(() -> !heard.isEmpty());
        restart();
        cancelled(pool.owner(), "1-2");
        Sandbox.await(() -> heard.size() >= 3002 + 4);

        List<PoolEvent> stored = new ArrayList<>();
        pool.owner().events().read(EventFilter.ALL, PoolEvent.START, false, stored::add);
        assertThat(heard).hasSize(3006).isEqualTo(stored.subList(3, stored.size()));
        dunlin.close();
        assertThat(listening.ended()).isCompleted();
    }

    @Test
    void listenerThatThrowsStopsBeforeItsEvent() {
        Listening listening = dunlin.listen(EventFilter.ALL, event -> {
            if (event.kind() == EventKind.TASK_ENDED) {
                throw new IllegalStateException("broken");
            }
        });
        cancelled(pool.owner(), "7");
        assertThatThrownBy(() -> listening.ended().get(1, TimeUnit.MINUTES)).hasRootCauseMessage("broken");

        List<PoolEvent> rest = new ArrayList<>();
        pool.owner().events().read(EventFilter.ALL, listening.cursor(), false, rest::add);
        assertThat(rest).map(PoolEvent::task).containsExactly(7, null);
    }

    @Test
    void streamShowsUsersTheirOwnAndRefusesMistakes() {
        String ann = pool.user("ann", Role.USER);
        cancelled(pool.as(ann), "1");
        cancelled(pool.owner(), "1");

        assertThat(pool.call(ann, "GET", "/api/events?follow=false&kind=job.submitted,job.finished", "")
                        .body()
                        .lines()
                        .filter(line -> line.contains("\"kind\"")))
                .hasSize(2)
                .allMatch(line -> line.contains("\"job\":1,"));
        assertThat(pool.status(ann, "GET", "/api/events?job=2")).isEqualTo(403);
        assertThat(pool.status(ann, "GET", "/api/events?job=3")).isEqualTo(404);
        for (String query : List.of(
                "kind=job", "state=done", "job=x", "after=7", "after=99.0", "agent=a/b", "kinds=job.finished")) {
            assertThat(pool.status(ann, "GET", "/api/events?" + query))
                    .as(query)
                    .isEqualTo(400);
        }
    }

    private Socket openStream(String query, String headers) throws IOException {
        Socket socket = new Socket();
        socket.setReceiveBufferSize(4096);
        socket.connect(new InetSocketAddress(
                InetAddress.getLoopbackAddress(),
                pool.server.endpoint().address().getPort()));
        socket.getOutputStream()
                .write(("GET /api/events" + query + " HTTP/1.0\r\n" + headers + "Authorization: Bearer "
                                + pool.ownerToken() + "\r\n\r\n")
                        .getBytes(UTF_8));
        return socket;
    }

    @Test
    void lastEventIdWinsOverTheQuery() throws IOException {
        cancelled(pool.owner(), "1-2");
        List<PoolEvent> all = new ArrayList<>();
        pool.owner().events().read(EventFilter.ALL, PoolEvent.START, false, all::add);
        try (Socket socket = openStream(
                "?after=start&follow=false", "Last-Event-ID: " + all.get(1).cursor() + "\r\n")) {
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .contains("\"task\":2", "event: end")
                    .doesNotContain("\"task\":1");
        }
    }

    @Test
    void listenersAndWebhooksThatNeverReadHoldUpNothing() throws IOException {
        List<Socket> deaf = new ArrayList<>();
        try (ServerSocket silent = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
            webhooks.allow("127.0.0.1:" + silent.getLocalPort());
            webhooks.add(URI.create("http://127.0.0.1:" + silent.getLocalPort()), EventFilter.ALL);
            webhooks.allow(receiver.host());
            webhooks.add(URI.create(receiver.url()), FINISHES);
            // More of them than the log has connections, and far more events than their sockets can hold.
            for (int i = 0; i < 5; i++) {
                deaf.add(openStream("", ""));
            }
            cancelled(pool.owner(), "1-5000000");
            Sandbox.await(() -> deaf.getLast().getInputStream().available() > 1000 && hook().lagMillis() > 0);
            List<PoolEvent> heard = new CopyOnWriteArrayList<>();
            dunlin.listen(FINISHES, heard::add);

            for (int i = 0; i < 20; i++) {
                cancelled(pool.owner(), "1");
            }

            Sandbox.await(() -> heard.size() == 20 && receiver.events().size() == 21);
            assertThat(hook().cursor()).isEqualTo("1.0");
        } finally {
            for (Socket socket : deaf) {
                socket.close();
            }
        }
    }

    @Test
    void webhookIsSignedRetriedAndResumedInOrder() throws GeneralSecurityException {
        webhooks.allow(receiver.host());
        Webhook.Added added = webhooks.add(URI.create(receiver.url()), EventFilter.ALL.withKinds(EventKind.TASK_ENDED));
        receiver.status = 307;
        cancelled(pool.owner(), "1-2500");
        Sandbox.await(() -> hook().failures() >= 2);
        assertThat(hook().lagMillis()).isPositive();
        assertThat(receiver.posts.get(1).id())
                .isEqualTo(receiver.posts.getFirst().id());

        restart();
        assertThat(hook().lastError().message()).contains("HTTP 307", "redirects are not followed");
        receiver.status = 204;
        Sandbox.await(() -> receiver.events().size() >= 2500 && hook().lagMillis() == 0);
        restart();
        cancelled(pool.owner(), "2501");
        Sandbox.await(() -> receiver.events().size() > 2500);

        assertThat(receiver.events())
                .map(PoolEvent::task)
                .isEqualTo(IntStream.rangeClosed(1, 2501).boxed().toList());
        for (Receiver.Post post : receiver.posts) {
            assertThat(post.path()).isEqualTo("/hook");
            assertThat(post.signedWith(added.secret())).isTrue();
        }
        assertThat(pool.call(pool.ownerToken(), "GET", "/api/webhooks", "").body())
                .contains(added.id())
                .doesNotContain(added.secret());
    }

    @Test
    void largeEventsAreSplitBetweenDeliveries() {
        webhooks.allow(receiver.host());
        webhooks.add(URI.create(receiver.url()), EventFilter.ALL.withKinds(EventKind.TASK_ENDED));
        long job = pool.owner()
                .submit(JobSpec.command("true")
                        .array("1-1500")
                        .options(Options.builder().name("☃".repeat(90)).build()))
                .id();
        pool.owner().cancel(job, null);
        Sandbox.await(() -> receiver.events().size() >= 1500);

        assertThat(receiver.events())
                .map(PoolEvent::task)
                .isEqualTo(IntStream.rangeClosed(1, 1500).boxed().toList());
        assertThat(receiver.posts)
                .hasSizeGreaterThan(2)
                .allMatch(post -> post.body().getBytes(UTF_8).length <= Limits.WEBHOOK_BYTES);
    }

    @Test
    void webhookPostsOnlyWhereAndWhatItMay() {
        Api ann = pool.as(pool.user("ann", Role.USER));
        Api bob = pool.as(pool.user("bob", Role.USER));
        var request = new Webhook.Request(receiver.url(), FINISHES, null);
        assertThatThrownBy(() -> ann.webhooks().add(request))
                .hasMessageContaining("dunlin webhooks allow " + receiver.host());
        webhooks.allow(receiver.host());
        String id = ann.webhooks().add(request).id();
        assertThat(bob.webhooks().list()).isEmpty();
        assertThatThrownBy(() -> bob.webhooks().remove(id)).hasMessageContaining("no webhook");

        webhooks.disallow(receiver.host());
        long others = cancelled(bob, "1");
        long own = cancelled(ann, "1");
        assertThatThrownBy(
                        () -> ann.webhooks().add(new Webhook.Request(receiver.url(), FINISHES.withJob(others), null)))
                .hasMessageContaining("another user's");
        Sandbox.await(() -> hook().failures() > 0);
        assertThat(hook().lastError().message()).contains("may not post");
        assertThat(receiver.posts).isEmpty();

        webhooks.allow(receiver.host());
        Sandbox.await(() -> !receiver.events().isEmpty());
        assertThat(receiver.events()).map(PoolEvent::job).containsExactly(own);
        ann.webhooks().remove(id);
        assertThat(webhooks.list()).isEmpty();
    }
}
