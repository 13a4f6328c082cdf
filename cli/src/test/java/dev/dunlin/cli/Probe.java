package dev.dunlin.cli;

import dev.dunlin.api.Limits;
import dev.dunlin.api.task.Task;
import dev.dunlin.api.task.TaskContext;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;

/** A task type for {@link TypesTest}, which logs each hook and does what its parameter says. */
public final class Probe implements Task {
    static final String DESCRIPTOR = """
            probe.version = %1$s
            probe.class = dev.dunlin.cli.Probe
            probe.pausable = true
            probe.parameter.act = count|keep|hop|fail|halt|copy|echo
            probe.parameter.n = integer
            probe.parameter.n.default = %1$s
            probe.output.n = integer
            stiff.version = %1$s
            stiff.class = dev.dunlin.cli.Probe
            stiff.parameter.act = text
            """;

    private final AtomicInteger count = new AtomicInteger();

    @Override
    public void run(TaskContext context) throws InterruptedException, IOException {
        byte[] saved = context.checkpoint().orElse(null);
        if (saved != null) {
            context.output("n", saved.length == 4 ? ByteBuffer.wrap(saved).getInt() : Arrays.hashCode(saved));
            return;
        }
        switch (context.text("act")) {
            case "count" -> {
                while (true) {
                    context.awaitResume();
                    context.progress(0.5, "at " + count.incrementAndGet());
                    Thread.sleep(10);
                }
            }
            case "keep" -> {
                context.saveCheckpoint(new byte[] {0, 0, 0, 9});
                context.progress(0.5, "at 1");
                Thread.sleep(Long.MAX_VALUE);
            }
            case "hop" -> {
                context.saveCheckpoint(largest());
                context.reschedule("not here");
            }
            case "fail" -> {
                context.saveCheckpoint(new byte[0]);
                throw new IllegalStateException("broken");
            }
            case "halt" -> {
                context.saveCheckpoint(new byte[] {0, 0, 0, 7});
                Runtime.getRuntime().halt(3);
            }
            case "copy" -> context.output("n", Files.size(Files.copy(Path.of("given.txt"), Path.of("copy.txt"))));
            default -> {
                context.log("pid " + ProcessHandle.current().pid());
                context.output("n", context.integer("n"));
            }
        }
    }

    static byte[] largest() {
        byte[] bytes = new byte[Limits.CHECKPOINT_BYTES];
        new Random(1).nextBytes(bytes);
        return bytes;
    }

    @Override
    public void onStart(TaskContext context) {
        context.log("start");
    }

    @Override
    public void onCompletion(TaskContext context) {
        context.log("completion");
    }

    @Override
    public void onError(TaskContext context, Throwable error) {
        context.log("error " + error.getMessage());
    }

    @Override
    public void onStop(TaskContext context) {
        context.log("stop");
    }

    @Override
    public void onPause(TaskContext context) {
        context.log("pause");
    }

    @Override
    public void onResume(TaskContext context) {
        context.log("resume");
    }

    @Override
    public void onReschedule(TaskContext context) {
        context.log("reschedule");
        if (count.get() > 0) {
            context.saveCheckpoint(ByteBuffer.allocate(4).putInt(count.get()).array());
        }
    }
}
