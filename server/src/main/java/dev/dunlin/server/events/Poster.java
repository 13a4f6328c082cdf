package dev.dunlin.server.events;

import dev.dunlin.api.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;

/** Sends a webhook's requests: straight to its host, within a time limit, and without reading the answer's body. */
final class Poster implements AutoCloseable {
    private static final Duration TIME_LIMIT = Duration.ofSeconds(Limits.WEBHOOK_SECONDS);

    private final HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NEVER)
            .proxy(HttpClient.Builder.NO_PROXY)
            .connectTimeout(TIME_LIMIT)
            .build();

    /** Returns what went wrong, if anything. It never quotes the receiver, whose words are not for the webhook's owner. */
    Optional<String> post(HttpRequest request) throws InterruptedException {
        CompletableFuture<HttpResponse<InputStream>> answer =
                client.sendAsync(request, HttpResponse.BodyHandlers.ofInputStream());
        try {
            HttpResponse<InputStream> response = answer.get(TIME_LIMIT.toMillis(), TimeUnit.MILLISECONDS);
            response.body().close();
            int status = response.statusCode();
            return status / 100 == 2
                    ? Optional.empty()
                    : Optional.of("It answered HTTP " + status
                            + (status / 100 == 3 ? ", and redirects are not followed." : "."));
        } catch (TimeoutException e) {
            return Optional.of("It did not answer within " + TIME_LIMIT.toSeconds() + " seconds.");
        } catch (ExecutionException | IOException e) {
            return Optional.of(
                    switch (e.getCause()) {
                        case ConnectException refused
                        when refused.getCause() instanceof UnresolvedAddressException -> "Its host is not known.";
                        case ConnectException _ -> "It took no connection.";
                        case SSLException _ -> "TLS failed. The server's Java may not trust its certificate.";
                        case null, default -> "The connection broke, or its answer was not HTTP.";
                    });
        } finally {
            answer.cancel(true);
        }
    }

    @Override
    public void close() {
        client.shutdownNow();
    }
}
