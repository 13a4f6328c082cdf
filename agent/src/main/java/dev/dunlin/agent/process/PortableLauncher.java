package dev.dunlin.agent.process;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.Channel;
import dev.dunlin.protocol.wire.IoErrors;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Starts processes with {@link ProcessBuilder}. It cannot change accounts, end tasks when the agent is killed, follow a process whose parent died unseen, or
 * be sure of output that is written after the first process has ended.
 */
final class PortableLauncher implements Launcher {
    private static final boolean WINDOWS = File.separatorChar == '\\';
    private static final Pattern ERROR_NUMBER = Pattern.compile("error(?:=|: )(\\d{1,4})\\b");

    private static final long MEASURE_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final Set<PortableChild> tasks = ConcurrentHashMap.newKeySet();
    private final ReadWriteLock launches = new ReentrantReadWriteLock();

    private volatile boolean lowPriority;

    @Override
    public void lowerPriority() {
        lowPriority = !WINDOWS;
    }

    @Override
    public Child launch(
            List<String> command, Path directory, Map<String, String> environment, @Nullable Confinement task)
            throws LaunchException {
        if (task != null && task.account() != null) {
            throw new LaunchException("this system cannot run it under another account");
        }
        // Windows finds programs by their endings, which only it knows.
        Path program =
                WINDOWS ? Path.of(command.getFirst()) : Programs.find(command.getFirst(), directory, environment);
        List<String> resolved = new ArrayList<>(command);
        resolved.set(0, program.toString());
        if (lowPriority && task != null) {
            Programs.check(
                    program, directory); // behind nice, a program that cannot start would look like one that failed
            resolved.addAll(0, List.of("nice", "-n", "19"));
        }
        ProcessBuilder builder = new ProcessBuilder(resolved).directory(directory.toFile());
        builder.environment().clear();
        builder.environment().putAll(environment);
        launches.readLock().lock();
        try {
            Process process = builder.start();
            process.getOutputStream().close();
            PortableChild child = new PortableChild(process, task == null ? 0 : task.memoryBytes());
            if (task != null) {
                tasks.add(child);
            }
            return child;
        } catch (IOException e) {
            Optional<String> lacking = shortage(e);
            throw lacking.isPresent()
                    ? LaunchException.shortOf(lacking.get())
                    : Programs.explain(program, directory, IoErrors.describe(e));
        } finally {
            launches.readLock().unlock();
        }
    }

    @Override
    public void awaitLaunches() {
        Locks.awaitReaders(launches);
    }

    /** What the machine lacks, if that is why a process did not start. Only the JDK's message has the error's number. */
    static Optional<String> shortage(IOException failure) {
        Matcher number = ERROR_NUMBER.matcher(IoErrors.describe(requireNonNullElse(failure.getCause(), failure)));
        return WINDOWS || !number.find()
                ? Optional.empty()
                : LaunchException.lacking(Integer.parseInt(number.group(1)));
    }

    @Override
    public boolean suspend() {
        return freeze(tasks);
    }

    private static boolean freeze(Collection<PortableChild> children) {
        // The second round catches what forked during the first.
        return !WINDOWS && signalTasks("STOP", children) && signalTasks("STOP", children);
    }

    @Override
    public void resume() {
        if (!WINDOWS) {
            synchronized (tasks) {
                signalTasks(
                        "CONT", tasks.stream().filter(child -> !child.paused).toList());
            }
        }
    }

    /** Java itself can send no signal but those that end a process. */
    private static boolean signalTasks(String signal, Collection<PortableChild> children) {
        List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", "kill -" + signal + " \"$@\"", "sh"));
        for (PortableChild child : children) {
            child.sample(true);
            child.tree.stream()
                    .filter(ProcessHandle::isAlive)
                    .forEach(member -> command.add(Long.toString(member.pid())));
        }
        try {
            new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start()
                    .onExit()
                    .join();
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public void close() {}

    private final class PortableChild implements Child {
        /** No bytes mark the end of a stream. */
        private record Piece(Channel channel, byte[] bytes) {}

        private final Process process;
        private final BlockingQueue<Piece> pieces = new ArrayBlockingQueue<>(4);
        private final Set<ProcessHandle> tree = new CopyOnWriteArraySet<>();
        private final List<Thread> readers;
        private final long limitBytes;
        private long measuredAtNanos = System.nanoTime();
        private int openStreams = 2;
        private volatile boolean paused;
        private volatile long cpuMicros;
        private @Nullable Exit exit;

        PortableChild(Process process, long limitBytes) {
            this.limitBytes = limitBytes;
            this.process = process;
            tree.add(process.toHandle());
            readers = List.of(
                    read(process.getInputStream(), Channel.STDOUT), read(process.getErrorStream(), Channel.STDERR));
        }

        private Thread read(InputStream stream, Channel channel) {
            return Thread.ofPlatform().name("dunlin-" + channel).daemon().start(() -> {
                try {
                    try (stream) {
                        byte[] buffer = new byte[64 << 10];
                        for (int count; (count = stream.read(buffer)) > 0; ) {
                            pieces.put(new Piece(channel, Arrays.copyOf(buffer, count)));
                        }
                    } catch (IOException e) {
                        // A stream that breaks has ended.
                    }
                    pieces.put(new Piece(channel, new byte[0]));
                } catch (InterruptedException closed) {
                    // No one reads any more.
                }
            });
        }

        @Override
        public boolean await(int millis, @Nullable Sink sink) {
            Piece piece = null;
            try {
                if (sink != null && !drained()) {
                    piece = pieces.poll(millis, TimeUnit.MILLISECONDS);
                } else if (exit == null) {
                    process.waitFor(millis, TimeUnit.MILLISECONDS);
                } else {
                    Thread.sleep(millis);
                }
            } catch (InterruptedException e) {
                throw new IllegalStateException("slots are never interrupted", e);
            }
            if (exit == null && !process.isAlive()) {
                exit = new Exit(process.exitValue(), 0, cpuMicros);
            }
            if (piece != null && piece.bytes().length == 0) {
                openStreams--;
            } else if (piece != null) {
                requireNonNull(sink).write(piece.channel(), ByteBuffer.wrap(piece.bytes()));
            }
            return piece != null;
        }

        @Override
        public @Nullable Exit exit() {
            return exit;
        }

        @Override
        public boolean drained() {
            return openStreams == 0;
        }

        @Override
        public boolean mayHaveSurvivors() {
            return tree.size() > 1;
        }

        @Override
        public boolean alive() {
            tree.removeIf(member -> !member.isAlive());
            // A zombie counts as alive until it is reaped, which may be never. It has no program any more.
            return process.isAlive()
                    || tree.stream().anyMatch(member -> member.info().command().isPresent());
        }

        @Override
        public void signal(boolean force) {
            sample(true);
            tree.forEach(force ? ProcessHandle::destroyForcibly : ProcessHandle::destroy);
        }

        @Override
        public boolean pause() {
            synchronized (tasks) {
                paused = freeze(List.of(this));
                return paused;
            }
        }

        @Override
        public void resume() {
            paused = false;
            signalTasks("CONT", List.of(this));
        }

        @Override
        public void sample(boolean descendantsToo) {
            process.info().totalCpuDuration().ifPresent(cpu -> cpuMicros = cpu.toNanos() / 1000);
            if (descendantsToo && alive()) {
                List<ProcessHandle> roots = process.isAlive() ? List.of(process.toHandle()) : List.copyOf(tree);
                roots.forEach(root -> root.descendants().forEach(tree::add));
            }
        }

        @Override
        public @Nullable Long peakMemoryBytes() {
            return null;
        }

        @Override
        public long memoryExceededAtBytes() {
            if (WINDOWS || limitBytes == 0 || System.nanoTime() - measuredAtNanos < MEASURE_GAP_NANOS || !alive()) {
                return 0;
            }
            measuredAtNanos = System.nanoTime();
            sample(true);
            String pids =
                    tree.stream().map(member -> Long.toString(member.pid())).collect(Collectors.joining(","));
            ProcessBuilder ps =
                    new ProcessBuilder("ps", "-o", "rss=", "-p", pids).redirectError(ProcessBuilder.Redirect.DISCARD);
            try (BufferedReader kilobytes = ps.start().inputReader()) {
                long bytes = kilobytes
                                .lines()
                                .map(String::strip)
                                .filter(line -> line.matches("\\d+"))
                                .mapToLong(Long::parseLong)
                                .sum()
                        << 10;
                return bytes > limitBytes ? bytes : 0;
            } catch (IOException unmeasured) {
                return 0;
            }
        }

        @Override
        public void close() {
            tasks.remove(this);
            readers.forEach(Thread::interrupt);
        }
    }
}
