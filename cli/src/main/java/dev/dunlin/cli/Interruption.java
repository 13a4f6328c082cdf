package dev.dunlin.cli;

import dev.dunlin.api.DunlinException;
import dev.dunlin.cli.show.Terminal;
import dev.dunlin.client.http.Api;
import java.util.concurrent.CompletableFuture;

/** Makes Ctrl-C cancel a job. It is set up before the submission, so that no moment is left in which the job escapes. */
final class Interruption {
    private final CompletableFuture<Long> job = new CompletableFuture<>();

    Interruption(Api api) {
        Signals.onStop(() -> {
            Terminal.say("Cancelling. Press Ctrl-C again to leave at once.");
            try {
                api.cancel(job.join(), null);
            } catch (DunlinException e) {
                Terminal.say("dunlin: " + e.getMessage());
            }
        });
    }

    void cancels(long id) {
        job.complete(id);
    }
}
