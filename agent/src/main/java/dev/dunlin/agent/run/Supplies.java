package dev.dunlin.agent.run;

import dev.dunlin.agent.process.LaunchException;
import dev.dunlin.agent.work.Ticket;
import dev.dunlin.api.DunlinException;
import dev.dunlin.protocol.Provisions;
import dev.dunlin.protocol.wire.Http;
import dev.dunlin.protocol.wire.Json;
import java.io.InputStream;
import java.util.Collection;
import java.util.List;

/** Fetches the {@link Provisions} of attempts from the server. */
public final class Supplies {
    private final Http server;

    public Supplies(Http server) {
        this.server = server;
    }

    /**
     * Waits out an outage, unless the attempt is stopped.
     *
     * @param steps those whose products are wanted
     */
    Provisions fetch(RunningJob job, Ticket ticket, Collection<String> steps) throws LaunchException {
        byte[] request = Json.MAPPER.writeValueAsBytes(
                new Provisions.Request(job.agent(), job.id(), ticket.task(), ticket.attempt(), List.copyOf(steps)));
        return job.startPatiently(ticket, () -> ask(request));
    }

    private Provisions ask(byte[] request) throws LaunchException {
        try {
            return server.call(
                    "POST",
                    Provisions.Request.PATH,
                    connection -> {
                        connection.setRequestProperty("Content-Type", Json.TYPE);
                        connection.setDoOutput(true);
                        connection.getOutputStream().write(request);
                    },
                    connection -> {
                        try (InputStream body = connection.getInputStream()) {
                            return Json.MAPPER.readValue(body, Provisions.class);
                        }
                    });
        } catch (DunlinException e) {
            String why = String.valueOf(e.getMessage()).replaceFirst("\\.$", "");
            throw e.code() == DunlinException.Code.UNAVAILABLE || e.code() == DunlinException.Code.BUSY
                    ? LaunchException.passing("what they are given cannot be fetched: " + why)
                    : new LaunchException("what it is given cannot be fetched: " + why);
        }
    }
}
