package dev.dunlin.protocol.wire;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.Cause;
import dev.dunlin.api.Output;
import dev.dunlin.api.TaskState;
import java.util.ArrayList;
import java.util.List;

/** Attempts on links and in the store. This is a stored format: changing it needs a migration. */
public final class AttemptCodec {
    // A value is stored as its position here, so these lists may only grow at their ends.
    private static final List<TaskState> STATES = List.of(
            TaskState.WAITING,
            TaskState.RUNNING,
            TaskState.SUCCEEDED,
            TaskState.FAILED,
            TaskState.CANCELLED,
            TaskState.SKIPPED,
            TaskState.EXPIRED,
            TaskState.PAUSED);
    private static final List<Cause> CAUSES = List.of(
            Cause.EXIT,
            Cause.EXCEPTION,
            Cause.TIMEOUT,
            Cause.MEMORY,
            Cause.LAUNCH,
            Cause.LOST,
            Cause.CANCELLED,
            Cause.PREEMPTED,
            Cause.RESCHEDULED);

    // Bits that say which of an attempt's fields follow. Without its bit, the agent is that of the attempt before.
    private static final int AGENT = 1;
    private static final int EXIT_CODE = 2;
    private static final int PEAK_MEMORY = 4;
    private static final int STDOUT = 8;
    private static final int RESULT = 16;
    private static final int STDERR = 32;
    private static final int STATE = 64;
    private static final int CAUSE = 128;
    private static final int MESSAGE = 256;

    private AttemptCodec() {}

    public static Encoder write(Encoder out, List<Attempt> attempts) {
        out.number(attempts.size());
        String agent = "";
        for (Attempt attempt : attempts) {
            write(out, attempt, agent);
            agent = attempt.agent();
        }
        return out;
    }

    private static void write(Encoder out, Attempt attempt, String previousAgent) {
        int fields = (attempt.agent().equals(previousAgent) ? 0 : AGENT)
                | (attempt.taskState() == TaskState.SUCCEEDED ? 0 : STATE)
                | (attempt.cause() == null ? 0 : CAUSE)
                | (attempt.exitCode() == null ? 0 : EXIT_CODE)
                | (attempt.message() == null ? 0 : MESSAGE)
                | (attempt.peakMemoryBytes() == null ? 0 : PEAK_MEMORY)
                | (attempt.stdout().size() == 0 ? 0 : STDOUT)
                | (attempt.stderr().size() == 0 ? 0 : STDERR)
                | (attempt.result().size() == 0 ? 0 : RESULT);
        out.number(fields).number(attempt.task()).number(attempt.attempt());
        if ((fields & AGENT) != 0) {
            out.text(attempt.agent());
        }
        if ((fields & STATE) != 0) {
            out.number(STATES.indexOf(attempt.taskState()));
        }
        if (attempt.cause() != null) {
            out.number(CAUSES.indexOf(attempt.cause()));
        }
        if (attempt.exitCode() != null) {
            out.number(attempt.exitCode());
        }
        if (attempt.message() != null) {
            out.text(attempt.message());
        }
        out.number(attempt.startedAtMillis()).number(attempt.durationMicros()).number(attempt.cpuMicros());
        if (attempt.peakMemoryBytes() != null) {
            out.number(attempt.peakMemoryBytes());
        }
        write(out, attempt.stdout());
        write(out, attempt.stderr());
        write(out, attempt.result());
    }

    private static void write(Encoder out, Output output) {
        if (output.size() != 0) {
            out.number(output.size()).bytes(output.tail()).flag(output.cut());
        }
    }

    public static List<Attempt> read(Decoder in) {
        int count = in.count();
        List<Attempt> attempts = new ArrayList<>(count);
        String agent = "";
        for (int i = 0; i < count; i++) {
            Attempt attempt = read(in, agent);
            attempts.add(attempt);
            agent = attempt.agent();
        }
        return attempts;
    }

    private static Attempt read(Decoder in, String previousAgent) {
        int fields = in.integer();
        return new Attempt(
                in.integer(),
                in.integer(),
                (fields & AGENT) == 0 ? previousAgent : in.text(),
                (fields & STATE) == 0 ? TaskState.SUCCEEDED : STATES.get(in.integer()),
                (fields & CAUSE) == 0 ? null : CAUSES.get(in.integer()),
                (fields & EXIT_CODE) == 0 ? null : in.integer(),
                (fields & MESSAGE) == 0 ? null : in.text(),
                in.number(),
                in.number(),
                in.number(),
                (fields & PEAK_MEMORY) == 0 ? null : in.number(),
                (fields & STDOUT) == 0 ? Output.NONE : readOutput(in),
                (fields & STDERR) == 0 ? Output.NONE : readOutput(in),
                (fields & RESULT) == 0 ? Output.NONE : readOutput(in));
    }

    private static Output readOutput(Decoder in) {
        return new Output(in.number(), in.bytes(), in.flag());
    }
}
