package dev.dunlin.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.DunlinException;
import dev.dunlin.server.access.Audit;
import dev.dunlin.server.access.Callers;
import dev.dunlin.server.access.TaskTokens;
import dev.dunlin.server.engine.Engine;
import dev.dunlin.server.engine.Seat;
import dev.dunlin.server.engine.SteadyClock;
import dev.dunlin.store.Database;
import dev.dunlin.store.Keyring;
import io.javalin.Javalin;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GateTest {
    @Test
    void aRouteWithoutARuleIsRefusedEvenToTheOwner(@TempDir Path folder) throws IOException {
        Database database = Database.sqlite(folder.resolve("unused.db"));

        Engine engine = new Engine(
                Seat.alone(database),
                () -> {
                    throw new DunlinException(DunlinException.Code.UNAVAILABLE, "The server stands by.");
                },
                SteadyClock.system());
        Gate gate = new Gate(
                new Callers(engine, new Keyring(database), new TaskTokens(engine, database), "owner", "here"),
                new Quotas(100, () -> 0),
                new Audit(engine),
                _ -> "ann");
        engine.start();
        AtomicInteger served = new AtomicInteger();
        Javalin javalin = Javalin.start(config -> {
            config.jetty.host = "127.0.0.1";
            config.jetty.port = 0;
            gate.install(config);
            config.routes.exception(Exception.class, Replies::failure);
            config.routes.get("/forgotten", _ -> served.incrementAndGet());
            config.routes.get("/declared", _ -> {}, Access.USER);
            config.routes.get("/audited", _ -> served.incrementAndGet(), Access.ADMIN);
        });
        try {
            assertThat(status(javalin, "/forgotten", "owner")).isEqualTo(403);
            assertThat(status(javalin, "/declared", "owner")).isEqualTo(200);
            assertThat(status(javalin, "/declared", "cannot be checked")).isEqualTo(503);
            assertThat(status(javalin, "/audited", "owner"))
                    .as("an act that cannot be recorded")
                    .isEqualTo(503);
            assertThat(served).hasValue(0);
        } finally {
            javalin.stop();
            engine.close();
        }
    }

    private static int status(Javalin javalin, String path, String token) throws IOException {
        var connection = (HttpURLConnection)
                URI.create("http://127.0.0.1:" + javalin.port() + path).toURL().openConnection(Proxy.NO_PROXY);
        connection.setRequestProperty("Authorization", "Bearer " + token);
        connection.setReadTimeout(30_000);
        return connection.getResponseCode();
    }
}
