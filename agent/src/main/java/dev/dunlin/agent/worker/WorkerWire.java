package dev.dunlin.agent.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dunlin.api.Cause;
import dev.dunlin.api.Channel;
import dev.dunlin.api.task.TaskRun;
import dev.dunlin.api.task.TaskType;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.net.ProtocolException;
import java.net.URI;
import java.net.URL;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an agent and its worker say to each other, over three sockets that the worker opens in this order: batches of
 * tasks, orders about the batch under way, and the worker's reports.
 */
public final class WorkerWire {
    /** Output and results are cut into pieces of this size. */
    static final int PIECE_BYTES = 60 << 10;

    public static final int MAX_FRAME_BYTES = 64 << 10;

    /** The exit status of a worker that has too little memory left even to report it. */
    public static final int OUT_OF_MEMORY_STATUS = 211;

    private static final int MESSAGE_CHARS = 4000;
    private static final byte WROTE = 0;
    private static final byte KEPT = 1;
    private static final byte DONE = 2;
    private static final byte NOTED = 3;
    private static final Cause[] CAUSES = Cause.values();
    private static final Channel[] CHANNELS = Channel.values();

    /**
     * @param function for a new job, what is applied to each input; null if the inputs are themselves to be called
     * @param typed whether it is one task of an uploaded type, whose input is a serialised {@link Call}
     */
    public record Batch(long serial, boolean newJob, byte @Nullable [] function, boolean typed, List<byte[]> inputs) {}

    /** @param parameters already checked */
    public record Call(
            TaskType type, TaskRun.Numbers numbers, Map<String, String> parameters, byte @Nullable [] checkpoint)
            implements Serializable {}

    public enum Order {
        /** Start no further task of the batch, and send the reports so far. */
        GIVE_BACK,
        /** Interrupt the task at this index, if it is still the current one. */
        INTERRUPT,
        /** As {@link #INTERRUPT}, for a task that will run again. This and the following are for uploaded types. */
        MOVE,
        PAUSE,
        RESUME
    }

    public record Control(Order order, long batch, int index) {}

    public sealed interface Report {}

    /** The bytes are valid until the next report is read. */
    public record Wrote(Channel channel, ByteBuffer bytes) implements Report {}

    public enum Topic {
        PROGRESS,
        OUTPUT,
        CHECKPOINT
    }

    /** A piece of what a task of an uploaded type reports. The bytes are valid until the next report is read. */
    public record Noted(Topic topic, boolean last, ByteBuffer bytes) implements Report {}

    /** Only the first so many tasks of the batch will run. */
    public record Kept(int count) implements Report {}

    public record Done(
            @Nullable Cause cause, @Nullable String message, long startedAtMillis, long durationMicros, long cpuMicros)
            implements Report {
        /** For a task that an order interrupted. Only the worker knows whether the order came in time. */
        Done stopped() {
            return new Done(Cause.CANCELLED, null, startedAtMillis, durationMicros, cpuMicros);
        }
    }

    private WorkerWire() {}

    public static void writeClassPath(DataOutputStream out, List<Path> jars) throws IOException {
        out.writeInt(jars.size());
        for (Path jar : jars) {
            out.writeUTF(jar.toUri().toString());
        }
        out.flush();
    }

    static URL[] readClassPath(DataInputStream in) throws IOException {
        URL[] jars = new URL[in.readInt()];
        for (int i = 0; i < jars.length; i++) {
            jars[i] = URI.create(in.readUTF()).toURL();
        }
        return jars;
    }

    public static void writeBatch(DataOutputStream out, Batch batch) throws IOException {
        out.writeLong(batch.serial());
        out.writeBoolean(batch.newJob());
        out.writeBoolean(batch.function() != null);
        if (batch.function() != null) {
            writeBytes(out, batch.function());
        }
        out.writeBoolean(batch.typed());
        out.writeInt(batch.inputs().size());
        for (byte[] input : batch.inputs()) {
            writeBytes(out, input);
        }
        out.flush();
    }

    static Batch readBatch(DataInputStream in) throws IOException {
        long serial = in.readLong();
        boolean newJob = in.readBoolean();
        byte[] function = in.readBoolean() ? readBytes(in) : null;
        boolean typed = in.readBoolean();
        byte[][] inputs = new byte[in.readInt()][];
        for (int i = 0; i < inputs.length; i++) {
            inputs[i] = readBytes(in);
        }
        return new Batch(serial, newJob, function, typed, Arrays.asList(inputs));
    }

    private static void writeBytes(DataOutputStream out, byte[] bytes) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    private static byte[] readBytes(DataInputStream in) throws IOException {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        return bytes;
    }

    public static void writeControl(DataOutputStream out, Control control) throws IOException {
        out.writeUTF(control.order().name());
        out.writeLong(control.batch());
        out.writeInt(control.index());
        out.flush();
    }

    static Control readControl(DataInputStream in) throws IOException {
        return new Control(Order.valueOf(in.readUTF()), in.readLong(), in.readInt());
    }

    /** Appends a frame of at most {@link #MAX_FRAME_BYTES}. */
    static void writeReport(ByteBuffer out, Report report) {
        int start = out.position();
        out.putInt(0);
        if (report instanceof Wrote wrote) {
            out.put(WROTE).put((byte) wrote.channel().ordinal()).put(wrote.bytes());
        } else if (report instanceof Kept kept) {
            out.put(KEPT).putInt(kept.count());
        } else if (report instanceof Noted noted) {
            out.put(NOTED)
                    .put((byte) noted.topic().ordinal())
                    .put((byte) (noted.last() ? 1 : 0))
                    .put(noted.bytes());
        } else if (report instanceof Done done) {
            out.put(DONE).put((byte) (done.cause() == null ? -1 : done.cause().ordinal()));
            out.putLong(done.startedAtMillis()).putLong(done.durationMicros()).putLong(done.cpuMicros());
            if (done.message() != null) {
                out.put(done.message()
                        .substring(0, Math.min(done.message().length(), MESSAGE_CHARS))
                        .getBytes(UTF_8));
            }
        }
        out.putInt(start, out.position() - start - Integer.BYTES);
    }

    /** Takes the next report from the buffer; null if it is not all there yet. A task can write anything to the socket. */
    public static @Nullable Report readReport(ByteBuffer in) throws ProtocolException {
        if (in.remaining() < Integer.BYTES) {
            return null;
        }
        int length = in.getInt(in.position());
        if (length < 1 || length > MAX_FRAME_BYTES) {
            throw new ProtocolException("a report of " + length + " bytes");
        }
        if (in.remaining() < Integer.BYTES + length) {
            return null;
        }
        ByteBuffer frame = in.slice(in.position() + Integer.BYTES, length);
        in.position(in.position() + Integer.BYTES + length);
        try {
            return readFrame(frame);
        } catch (BufferUnderflowException | IndexOutOfBoundsException e) {
            throw new ProtocolException("a malformed report");
        }
    }

    private static Report readFrame(ByteBuffer frame) {
        return switch (frame.get()) {
            case WROTE -> new Wrote(CHANNELS[frame.get()], frame);
            case KEPT -> new Kept(frame.getInt());
            case NOTED -> new Noted(Topic.values()[frame.get()], frame.get() != 0, frame);
            default -> {
                byte cause = frame.get();
                long startedAtMillis = frame.getLong();
                long durationMicros = Math.max(frame.getLong(), 0);
                long cpuMicros = Math.max(frame.getLong(), 0);
                String message = frame.hasRemaining() ? UTF_8.decode(frame).toString() : null;
                yield new Done(cause < 0 ? null : CAUSES[cause], message, startedAtMillis, durationMicros, cpuMicros);
            }
        };
    }
}
