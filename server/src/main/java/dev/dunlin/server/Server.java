package dev.dunlin.server;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.api.DunlinException;
import dev.dunlin.core.Pool;
import dev.dunlin.core.PoolSetup;
import dev.dunlin.core.policy.Policies;
import dev.dunlin.protocol.wire.Blobs;
import dev.dunlin.protocol.wire.Endpoint;
import dev.dunlin.protocol.wire.FileLocks;
import dev.dunlin.protocol.wire.Home;
import dev.dunlin.protocol.wire.IoErrors;
import dev.dunlin.protocol.wire.Link;
import dev.dunlin.server.engine.Engine;
import dev.dunlin.server.http.BlobRoutes;
import dev.dunlin.server.http.EventRoutes;
import dev.dunlin.server.http.JobRoutes;
import dev.dunlin.server.http.OutputRoutes;
import dev.dunlin.server.http.SchedulingRoutes;
import dev.dunlin.server.http.WebServer;
import dev.dunlin.server.jobs.JobControl;
import dev.dunlin.server.jobs.JobQueries;
import dev.dunlin.server.jobs.SchedulingControl;
import dev.dunlin.server.jobs.Watches;
import dev.dunlin.server.links.AgentLinks;
import dev.dunlin.server.links.ClientLinks;
import dev.dunlin.store.History;
import dev.dunlin.store.Store;
import dev.dunlin.store.StoreException;
import java.io.Closeable;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Puts the parts of a server together. Only one runs in a home at a time. */
public final class Server implements AutoCloseable {
    private static final int ACCEPT_BACKLOG = 4096;

    private final Home home;
    private final Deque<AutoCloseable> parts = new ArrayDeque<>();
    private final Endpoint endpoint;

    /** Empty if another server has the home. */
    public static Optional<Server> tryStart(ServerSettings settings) {
        try {
            Optional<Closeable> lock =
                    FileLocks.tryLock(settings.home().folder("store").resolve("lock"));
            return lock.isEmpty() ? Optional.empty() : Optional.of(new Server(settings, lock.get()));
        } catch (IOException | StoreException e) {
            throw new DunlinException(
                    DunlinException.Code.BAD_INPUT,
                    "Cannot use " + settings.home().path() + " as DUNLIN_HOME: " + IoErrors.describe(e) + ".",
                    e);
        }
    }

    private Server(ServerSettings settings, Closeable lock) throws IOException {
        home = settings.home();
        parts.push(lock);
        try {
            ServerSocketChannel socket = own(bind(settings.listen()));
            endpoint = new Endpoint(address(socket), home.ownerToken(), settings.embedded());
            serve(settings, socket, endpoint.token());
            home.announce(endpoint);
            parts.push(home::withdraw);
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    private void serve(ServerSettings settings, ServerSocketChannel socket, String token) {
        Path database = home.folder("store").resolve("dunlin.db");
        Policies policies = Plugins.policies(home);
        Engine engine = own(new Engine(
                () -> new Store(database),
                () -> new Pool(new PoolSetup(settings.lease().toMillis(), !settings.embedded(), true, policies))));
        History history = own(new History(database));
        Blobs blobs = new Blobs(home.folder("blobs"));
        JobControl control = new JobControl(engine, blobs);
        JobQueries queries = new JobQueries(engine, history);
        Watches watches = new Watches(engine, history);
        AgentLinks agents = new AgentLinks(engine);
        ClientLinks clients = new ClientLinks(control, watches);
        engine.start(agents, watches);
        own(new WebServer(
                socket,
                token,
                List.of(
                        new JobRoutes(control, queries),
                        new OutputRoutes(queries, history),
                        new EventRoutes(queries, watches),
                        new BlobRoutes(blobs),
                        new SchedulingRoutes(new SchedulingControl(engine, policies)),
                        routes -> routes.ws(Link.AGENT_PATH, agents::serve).ws(Link.CLIENT_PATH, clients::serve))));
    }

    private <T extends AutoCloseable> T own(T part) {
        parts.push(part);
        return part;
    }

    private static ServerSocketChannel bind(@Nullable InetSocketAddress listen) throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        InetSocketAddress wanted =
                listen == null ? new InetSocketAddress(loopback, ServerSettings.DEFAULT_PORT) : listen;
        ServerSocketChannel socket = ServerSocketChannel.open();
        try {
            return socket.bind(wanted, ACCEPT_BACKLOG);
        } catch (BindException e) {
            socket.close();
            if (listen == null) {
                return bind(new InetSocketAddress(loopback, 0));
            }
            throw badInput("Cannot listen on " + listen.getHostString() + ":" + listen.getPort() + ": " + e.getMessage()
                    + ".");
        }
    }

    private static URI address(ServerSocketChannel socket) throws IOException {
        InetSocketAddress bound = (InetSocketAddress) socket.getLocalAddress();
        String host = bound.getAddress().getHostAddress();
        return URI.create("http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + bound.getPort());
    }

    public Endpoint endpoint() {
        return endpoint;
    }

    @Override
    public synchronized void close() {
        while (!parts.isEmpty()) {
            try {
                parts.pop().close();
            } catch (Exception e) {
                LoggerFactory.getLogger(Server.class).warn("A part of the server did not close cleanly", e);
            }
        }
    }
}
