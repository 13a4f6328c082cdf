package dev.dunlin.agent.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dunlin.agent.work.Ticket;
import dev.dunlin.agent.worker.WorkerWire;
import dev.dunlin.api.DunlinException;
import dev.dunlin.api.Limits;
import dev.dunlin.api.task.Progress;
import dev.dunlin.api.task.TaskType;
import dev.dunlin.protocol.FromAgent;
import java.io.ByteArrayOutputStream;
import java.net.ProtocolException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Gathers what a task of an uploaded type reports. Of its progress and checkpoints, only the latest go to the server. */
final class Notes {
    private static final long GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    /** Large checkpoints go less often: about 1 MB a second. */
    private static final long GAP_NANOS_PER_BYTE = 1000;

    private final RunningJob job;
    private final TaskType type;
    private final Ticket ticket;
    private final Slot slot;
    private final ByteArrayOutputStream pieces = new ByteArrayOutputStream();
    private final Map<String, String> outputs = new LinkedHashMap<>();
    private @Nullable Progress progress;
    private byte @Nullable [] checkpoint;
    private long dueAtNanos = System.nanoTime();

    Notes(RunningJob job, TaskType type, Ticket ticket, Slot slot) {
        this.job = job;
        this.type = type;
        this.ticket = ticket;
        this.slot = slot;
    }

    /** A task can write anything to its worker's socket, so all is checked again. */
    void add(WorkerWire.Noted noted) throws ProtocolException {
        byte[] piece = new byte[noted.bytes().remaining()];
        noted.bytes().get(piece);
        pieces.writeBytes(piece);
        try {
            Limits.checkBytes("A note", pieces.size(), Limits.CHECKPOINT_BYTES);
            if (noted.last()) {
                accept(noted.topic());
                pieces.reset();
            }
        } catch (DunlinException | NumberFormatException | IndexOutOfBoundsException e) {
            throw new ProtocolException("a malformed note");
        }
    }

    private void accept(WorkerWire.Topic topic) {
        switch (topic) {
            case CHECKPOINT -> checkpoint = pieces.toByteArray();
            case PROGRESS -> {
                String[] parts = pieces.toString(UTF_8).split(" ", 2);
                progress = new Progress(Double.parseDouble(parts[0]), parts[1]);
            }
            case OUTPUT -> {
                String[] parts = pieces.toString(UTF_8).split("=", 2);
                type.checkOutput(parts[0], parts[1], outputs);
                outputs.put(parts[0], parts[1]);
            }
        }
    }

    Map<String, String> outputs() {
        return outputs;
    }

    void tend() {
        if (System.nanoTime() - dueAtNanos >= 0 && slot.awaitRoom(0)) {
            send();
        }
    }

    private void send() {
        if (progress != null || checkpoint != null) {
            slot.note(new FromAgent.Note(job.id(), ticket.task(), ticket.attempt(), progress, checkpoint));
            dueAtNanos =
                    System.nanoTime() + GAP_NANOS + (checkpoint == null ? 0 : checkpoint.length * GAP_NANOS_PER_BYTE);
            progress = null;
            checkpoint = null;
        }
    }

    /** The last checkpoint goes ahead of the attempt's end, so the next attempt cannot miss it. */
    void sendLast() {
        progress = null;
        send();
    }
}
