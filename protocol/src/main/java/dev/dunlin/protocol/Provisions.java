package dev.dunlin.protocol;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an attempt is given besides its job's definition and its input. An agent fetches it just before a task that needs
 * any.
 *
 * @param steps for each step that was asked for, the tasks that this one waits for, in order: its counterpart, or all
 * @param checkpoint what an earlier attempt has saved, if one has
 * @param token in an open job, the credential with which the attempt can add to it
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Provisions(
        Map<String, List<Provisions.Source>> steps,
        @JsonInclude(JsonInclude.Include.NON_NULL) byte @Nullable [] checkpoint,
        @Nullable String token) {
    public static final Provisions NONE = new Provisions(Map.of(), null, null);

    /** @param products of the task's latest attempt; none if it had no attempt */
    public record Source(int task, Products products) {}

    /**
     * What an agent asks for.
     *
     * @param part the id of the job or step, as the agent was given it
     * @param steps some of those that the task waits for
     */
    public record Request(String agent, long part, int task, int attempt, List<String> steps) {
        public static final String PATH = "/api/provisions";

        public Request {
            requireNonNull(agent);
            steps = steps == null ? List.of() : steps.stream().distinct().toList();
        }
    }

    /** What JSON leaves out arrives as null. */
    public Provisions(Map<String, List<Source>> steps, byte @Nullable [] checkpoint, @Nullable String token) {
        this.steps = steps == null ? Map.of() : steps;
        this.checkpoint = checkpoint;
        this.token = token;
    }

    public List<Source> of(String step) {
        return steps.getOrDefault(step, List.of());
    }
}
