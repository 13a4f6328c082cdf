package dev.dunlin.cli;

import java.io.File;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Ctrl-C, SIGTERM and a closed terminal. A shutdown hook would not do, since it cannot let the command finish and choose its status. */
final class Signals {
    /** As a shell reports a process that SIGINT ended. */
    private static final int INTERRUPTED = 130;

    private Signals() {}

    /** The first signal runs the action. A second one ends the process, and the tasks that it runs, at once. */
    static void onStop(Runnable action) {
        AtomicBoolean stopping = new AtomicBoolean();
        for (String name : File.separatorChar == '/' ? List.of("INT", "TERM", "HUP") : List.of("INT", "TERM")) {
            handle(name, () -> {
                if (stopping.getAndSet(true)) {
                    ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
                    System.exit(INTERRUPTED);
                }
                action.run();
            });
        }
    }

    /** For when nothing is left to stop. */
    static void leaveOnStop() {
        onStop(() -> System.exit(INTERRUPTED));
    }

    /** The JDK keeps {@code sun.misc.Signal} for this use, but javac warns of it in a way that cannot be silenced. */
    private static void handle(String name, Runnable action) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            Object proxy = java.lang.reflect.Proxy.newProxyInstance(
                    handler.getClassLoader(), new Class<?>[] {handler}, (_, _, _) -> {
                        action.run();
                        return null;
                    });
            signal.getMethod("handle", signal, handler)
                    .invoke(null, signal.getConstructor(String.class).newInstance(name), proxy);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("cannot handle SIG" + name, e);
        }
    }
}
