package dev.dunlin.agent.worker;

import dev.dunlin.api.Cause;
import dev.dunlin.api.Channel;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Runs batches of tasks, one task at a time, until the agent goes away. */
public final class WorkerMain {
    private final Reporter reporter;
    private final Invoker invoker;
    private final Thread runner = Thread.currentThread();
    private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    private final PrintStream out;
    private final PrintStream err;

    // Guarded by this. While position is below kept, the task at that position counts as started.
    private long batch;
    private int position;
    private int kept;
    private boolean interrupted;
    private @Nullable TypedAttempt typed;

    private WorkerMain(Reporter reporter, Invoker invoker) {
        this.reporter = reporter;
        this.invoker = invoker;
        out = reporter.stream(Channel.STDOUT);
        err = reporter.stream(Channel.STDERR);
    }

    public static void main(String[] args) throws IOException {
        UnixDomainSocketAddress agent = UnixDomainSocketAddress.of(args[0]);
        Unsent unsent = new Unsent(Path.of(args[1]));
        DataInputStream batches = input(SocketChannel.open(agent));
        DataInputStream orders = input(SocketChannel.open(agent));
        Reporter reporter = new Reporter(SocketChannel.open(agent), unsent);
        WorkerMain worker = new WorkerMain(reporter, new Invoker(WorkerWire.readClassPath(batches)));
        Thread.ofPlatform().name("dunlin-control").daemon().start(() -> worker.obey(orders));
        Runtime runtime = Runtime.getRuntime();
        int status = 1;
        try {
            while (true) {
                worker.run(WorkerWire.readBatch(batches));
            }
        } catch (OutOfMemoryError e) {
            status = WorkerWire.OUT_OF_MEMORY_STATUS;
        } finally {
            runtime.halt(status); // threads that tasks left behind must not keep the JVM alive
        }
    }

    private static DataInputStream input(SocketChannel socket) {
        return new DataInputStream(new BufferedInputStream(Channels.newInputStream(socket), 64 << 10));
    }

    private void run(WorkerWire.Batch next) throws IOException {
        if (next.newJob()) {
            invoker.beginJob(next.function());
        }
        TypedAttempt attempt = next.typed() ? new TypedAttempt(next.inputs().getFirst(), reporter) : null;
        synchronized (this) {
            typed = attempt;
            batch = next.serial();
            position = 0;
            kept = next.inputs().size();
            notifyAll();
        }
        boolean more = true;
        long cpuBefore = threads.getCurrentThreadCpuTime();
        for (int index = 0; more; index++) {
            restoreStreams();
            reporter.taskBegins();
            long startedAtMillis = System.currentTimeMillis();
            long before = System.nanoTime();
            Invoker.Outcome outcome =
                    attempt == null ? invoker.invoke(next.inputs().get(index)) : attempt.invoke(invoker.loader());
            long durationMicros = (System.nanoTime() - before) / 1000;
            long cpuAfter = threads.getCurrentThreadCpuTime();
            reporter.add(Channel.RESULT, outcome.result(), 0, outcome.result().length);
            more = finish(new WorkerWire.Done(
                    outcome.cause(),
                    outcome.message(),
                    startedAtMillis,
                    durationMicros,
                    (cpuAfter - cpuBefore) / 1000));
            cpuBefore = cpuAfter;
        }
    }

    /** An earlier task may have put its own in their place. */
    @SuppressWarnings("ReferenceEquality")
    private void restoreStreams() {
        if (System.out != out || System.err != err) {
            System.setOut(out);
            System.setErr(err);
        }
    }

    /** Reports and moves on in one step, so that an order meets either this task or the next, and never neither. */
    private synchronized boolean finish(WorkerWire.Done done) {
        boolean outOfMemory = done.cause() == Cause.MEMORY;
        if (outOfMemory) {
            giveBack();
        }
        reporter.add(interrupted && !outOfMemory ? done.stopped() : done);
        interrupted = false;
        Thread.interrupted();
        if (++position == kept) {
            reporter.flush();
        }
        return position < kept;
    }

    private void giveBack() {
        if (position + 1 < kept) {
            kept = position + 1;
            reporter.add(new WorkerWire.Kept(kept));
        }
        reporter.flush();
    }

    private void obey(DataInputStream orders) {
        try {
            while (true) {
                obey(WorkerWire.readControl(orders));
            }
        } catch (IOException | InterruptedException agentGone) {
            Runtime.getRuntime().halt(0);
        }
    }

    private synchronized void obey(WorkerWire.Control control) throws InterruptedException {
        while (batch < control.batch()) {
            wait();
        }
        if (batch == control.batch() && position < kept) {
            if (control.order() == WorkerWire.Order.GIVE_BACK) {
                giveBack();
            } else if (typed != null) {
                interrupted |=
                        control.order() == WorkerWire.Order.INTERRUPT || control.order() == WorkerWire.Order.MOVE;
                typed.obey(control.order());
            } else if (position == control.index()) {
                interrupted = true;
                runner.interrupt();
            }
        }
    }
}
