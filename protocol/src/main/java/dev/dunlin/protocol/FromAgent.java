package dev.dunlin.protocol;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.dunlin.api.Attempt;
import dev.dunlin.api.Channel;
import dev.dunlin.api.Limits;
import dev.dunlin.api.LoadSample;
import dev.dunlin.api.LogLine;
import dev.dunlin.api.task.Progress;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an agent tells the server, in order. {@link Ended}, {@link Chunk} and {@link Note} are sent again on each new link until
 * they are acknowledged. The others are not, because the {@link Hello} of a new link says all that they would.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, include = JsonTypeInfo.As.WRAPPER_ARRAY)
public sealed interface FromAgent {

    /**
     * A frame without messages is a heartbeat. It has a number like any other, for the server to acknowledge.
     *
     * @param urgent asks for an acknowledgement at once, instead of with the server's next message
     */
    record Frame(long sequence, boolean urgent, List<FromAgent> messages) {}

    /**
     * @param facts as for {@link Facts}
     * @param restraint as for {@link Restrained}
     */
    record Hello(
            AgentProfile profile,
            Map<String, Object> facts,
            List<Held> held,
            @Nullable Predecessor predecessor,
            @Nullable Restraint restraint)
            implements FromAgent {
        public Hello {
            facts = AgentFacts.check(facts);
        }

        public Hello(AgentProfile profile, Map<String, Object> facts, List<Held> held) {
            this(profile, facts, held, null);
        }

        public Hello(
                AgentProfile profile, Map<String, Object> facts, List<Held> held, @Nullable Predecessor predecessor) {
            this(profile, facts, held, predecessor, null);
        }

        public Hello with(AgentProfile allowed, Map<String, Object> known) {
            return new Hello(allowed, known, held, predecessor, restraint);
        }
    }

    /**
     * The instance that had the agent's name before, and of whose attempts none runs any more.
     *
     * @param frames how many frames with its last results follow the hello. The answer comes after them.
     */
    record Predecessor(String instance, int frames) {}

    /** All of the agent's facts that do not follow from its profile, in place of those that it gave before. */
    record Facts(Map<String, Object> facts) implements FromAgent {
        public Facts {
            facts = AgentFacts.check(facts);
        }
    }

    /**
     * The attempts of one job that an agent has, each as a map from task to attempt number.
     *
     * @param active running or in the backlog
     * @param ended those whose report is not acknowledged yet
     */
    record Held(long job, int slots, Map<Integer, Integer> active, Map<Integer, Integer> ended) {}

    /**
     * Sent only for attempts that outlast the agent's next report.
     *
     * @param agent from a lender, which of its agents runs it
     */
    record Started(
            long job,
            int task,
            int attempt,
            long atMillis,
            @Nullable String agent) implements FromAgent {
        public Started(long job, int task, int attempt, long atMillis) {
            this(job, task, attempt, atMillis, null);
        }
    }

    record Ended(long job, List<Attempt> attempts) implements FromAgent {}

    /** These tasks never started, and the agent no longer has them. */
    record Returned(long job, int[] tasks) implements FromAgent {}

    /** Output of an attempt that comes before the tail in its {@link Attempt}. */
    record Chunk(long job, int task, int attempt, Channel channel, long offset, byte[] bytes) implements FromAgent {}

    /** The latest that an attempt of an uploaded type has reported. What is null stays as it was. */
    record Note(long job, int task, int attempt, @Nullable Progress progress, byte @Nullable [] checkpoint)
            implements FromAgent {
        public Note(long job, int task, int attempt, @Nullable Progress progress, byte @Nullable [] checkpoint) {
            Limits.checkBytes("A checkpoint", checkpoint == null ? 0 : checkpoint.length, Limits.CHECKPOINT_BYTES);
            this.job = job;
            this.task = task;
            this.attempt = attempt;
            this.progress = progress;
            this.checkpoint = checkpoint;
        }
    }

    /** What now keeps the agent from working, apart from the server's orders. It comes before the tasks that it returns. */
    record Restrained(@Nullable Restraint restraint) implements FromAgent {}

    /** For the agent's {@link Diary}. On a new link it sends all that it still has. */
    record Entries(List<LogLine> log, List<LoadSample> load) implements FromAgent {
        public Entries {
            log = List.copyOf(log);
            load = List.copyOf(load);
        }
    }

    /** The agent has stopped everything and is leaving. */
    record Goodbye() implements FromAgent {}
}
