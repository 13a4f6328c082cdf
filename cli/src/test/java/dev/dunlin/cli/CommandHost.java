package dev.dunlin.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dunlin.cli.show.Terminal;
import dev.dunlin.protocol.wire.Json;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Field;
import java.nio.file.FileSystems;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;

/**
 * A JVM that runs one {@code dunlin} command after another for {@link WarmCommands}, each with its own directory,
 * environment and output. Java offers no way to change those, so it reaches into the JDK. The product needs no seam.
 */
final class CommandHost {
    static final List<String> OPENED = List.of("java.io", "java.util", "sun.nio.fs");

    private static final Duration WINDING_DOWN = Duration.ofMillis(500);

    @SuppressWarnings("restricted")
    private static final MethodHandle CHDIR = Linker.nativeLinker()
            .downcallHandle(
                    Linker.nativeLinker().defaultLookup().findOrThrow("chdir"),
                    FunctionDescriptor.of(ValueLayout.JAVA_INT, ValueLayout.ADDRESS));

    /** One line of JSON. The answer is two bytes: the exit status, and 1 if the host can take another. */
    record Request(List<String> arguments, Map<String, String> environment, String directory, String out, String err) {}

    private CommandHost() {}

    public static void main(String[] args) throws Throwable {
        FileDescriptor toTest = new FileDescriptor();
        point(toTest, FileDescriptor.out);
        OutputStream answers = new FileOutputStream(toTest);
        BlockingQueue<Request> requests = new LinkedBlockingQueue<>();
        InputStream fromTest = System.in;
        System.setIn(InputStream.nullInputStream());
        Thread reader = Thread.ofPlatform().daemon().start(() -> read(fromTest, requests));
        Logging.configure(false);

        try (FileOutputStream nowhere = new FileOutputStream("/dev/null")) {
            while (true) {
                int status = run(requests.take(), nowhere);
                answers.write(new byte[] {(byte) status, (byte) (isLeftAlone(reader) ? 1 : 0)});
            }
        }
    }

    /** The host ends with the tests' JVM, even in the middle of a command. */
    private static void read(InputStream fromTest, BlockingQueue<Request> requests) {
        try {
            new BufferedReader(new InputStreamReader(fromTest, UTF_8))
                    .lines()
                    .forEach(line -> requests.add(Json.MAPPER.readValue(line, Request.class)));
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }

    private static int run(Request request, FileOutputStream nowhere) throws Throwable {
        enter(request.directory());
        adopt(request.environment());
        try (FileOutputStream out = new FileOutputStream(request.out());
                FileOutputStream err = new FileOutputStream(request.err())) {
            point(FileDescriptor.out, out.getFD());
            point(FileDescriptor.err, err.getFD());
            int status = Main.execute(request.arguments().toArray(String[]::new));

            // What a command has not flushed is lost, as at an exit, and the next one begins on a new line.
            point(FileDescriptor.out, nowhere.getFD());
            point(FileDescriptor.err, nowhere.getFD());
            Terminal.flush();
            Terminal.say("");
            return status;
        }
    }

    /** A command may count on the exit to end its threads, which here would disturb the next. */
    private static boolean isLeftAlone(Thread reader) throws InterruptedException {
        for (var thread : Thread.getAllStackTraces().entrySet()) {
            if (!List.of(reader, Thread.currentThread()).contains(thread.getKey())
                    && Stream.of(thread.getValue())
                            .anyMatch(frame -> frame.getClassName().startsWith("dev.dunlin."))
                    && !thread.getKey().join(WINDING_DOWN)) {
                return false;
            }
        }
        return true;
    }

    private static void enter(String directory) throws Throwable {
        try (Arena arena = Arena.ofConfined()) {
            if ((int) CHDIR.invokeExact(arena.allocateFrom(directory)) != 0) {
                throw new IOException("cannot enter " + directory);
            }
        }
        System.setProperty("user.dir", directory);
        field("sun.nio.fs.UnixFileSystem", "defaultDirectory").set(FileSystems.getDefault(), directory.getBytes(UTF_8));
        field("java.io.UnixFileSystem", "userDir")
                .set(field("java.io.File", "FS").get(null), directory);
    }

    @SuppressWarnings("unchecked")
    private static void adopt(Map<String, String> environment) throws ReflectiveOperationException {
        Map<String, String> own = (Map<String, String>)
                field("java.util.Collections$UnmodifiableMap", "m").get(System.getenv());
        own.clear();
        own.putAll(environment);
    }

    private static void point(FileDescriptor descriptor, FileDescriptor target) throws ReflectiveOperationException {
        Field number = field("java.io.FileDescriptor", "fd");
        number.setInt(descriptor, number.getInt(target));
    }

    private static Field field(String type, String name) throws ReflectiveOperationException {
        Field field = Class.forName(type).getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}
