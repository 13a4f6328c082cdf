package dev.dunlin.server;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.protocol.wire.Home;
import dev.dunlin.store.Database;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * @param listen null for the usual port on loopback, or any free one if that is taken
 * @param embedded whether the server lives inside another command, where only that command's kind can find it
 * @param shared the database of a pool with several servers; null for a file in the home
 */
public record ServerSettings(
        Home home,
        @Nullable InetSocketAddress listen,
        Duration lease,
        boolean embedded,
        @Nullable Database shared,
        Exposure exposure) {
    public static final int DEFAULT_PORT = 7717;
    public static final Duration DEFAULT_LEASE = Duration.ofSeconds(60);

    public ServerSettings {
        if (listen != null && listen.isUnresolved()) {
            throw badInput("Cannot listen on " + listen.getHostString() + ": unknown host.");
        }
        if (lease.compareTo(Duration.ofSeconds(1)) < 0) {
            throw badInput("The lease must be at least 1s.");
        }
    }

    public static ServerSettings embedded(Home home) {
        return new ServerSettings(
                home,
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                DEFAULT_LEASE,
                true,
                null,
                Exposure.DEFAULT);
    }
}
