package dev.dunlin.server.jobs;

import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.Channel;
import dev.dunlin.api.DunlinException;
import dev.dunlin.api.Output;
import dev.dunlin.api.TaskState;
import dev.dunlin.store.History;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One channel of one attempt: chunks in the store, and then a tail in the attempt's own record. That record is read
 * before the chunks, so if it shows as ended, no chunk can be missed.
 */
public final class TaskOutput {
    /** @param attempt null for the latest */
    public record Choice(long job, int task, @Nullable Integer attempt, int rank, Channel channel) {}

    private final JobQueries queries;
    private final History history;
    private final Choice choice;
    private final int number;
    private JobQueries.TaskHistory known;

    public TaskOutput(JobQueries queries, History history, Choice choice) {
        this.queries = queries;
        this.history = history;
        this.choice = choice;
        if (choice.rank() > 0
                && choice.rank()
                        >= queries.definition(choice.job(), choice.task())
                                .options()
                                .nodes()) {
            throw DunlinException.notFound("The tasks of job " + choice.job() + " have no rank " + choice.rank() + ".");
        }
        known = queries.task(choice.job(), choice.task());
        number = requireNonNullElse(choice.attempt(), Math.max(known.attempts().size(), 1));
    }

    public void refresh() {
        known = queries.task(choice.job(), choice.task());
    }

    public int attempt() {
        return number;
    }

    /** Whether the attempt can write no more. */
    public boolean complete() {
        return known.state().ended() || ended() != null;
    }

    /** Whether the task has, or may yet have, a later attempt. */
    public boolean followed() {
        return !known.state().ended() || number < known.attempts().size();
    }

    /** Some of the chunks from this offset on. Empty if there are no more yet. */
    public byte[] chunks(long offset) {
        return history.output(choice.job(), choice.task(), number, choice.rank(), choice.channel(), offset);
    }

    /** What follows the chunks, from this offset on. */
    public byte[] tail(long offset) {
        Output output = recorded();
        int length = output.tail().length;
        return Arrays.copyOfRange(output.tail(), length - Math.clamp(output.size() - offset, 0, length), length);
    }

    /** So far. */
    public long size() {
        return Math.max(
                recorded().size(),
                history.outputSize(choice.job(), choice.task(), number, choice.rank(), choice.channel()));
    }

    /** Whether the attempt wrote more than its limit. */
    public boolean cut() {
        return recorded().cut();
    }

    private Output recorded() {
        Attempt attempt = ended();
        return attempt == null || choice.rank() > 0 ? Output.NONE : attempt.output(choice.channel());
    }

    private @Nullable Attempt ended() {
        return known.attempts().stream()
                .filter(attempt -> attempt.attempt() == number && attempt.taskState() != TaskState.RUNNING)
                .findFirst()
                .orElse(null);
    }
}
