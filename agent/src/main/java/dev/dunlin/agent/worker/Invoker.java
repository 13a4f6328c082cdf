package dev.dunlin.agent.worker;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.Cause;
import dev.dunlin.api.Limits;
import dev.dunlin.api.RemoteFunction;
import dev.dunlin.api.Units;
import dev.dunlin.protocol.wire.Values;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Calls the user's code, in a class loader that sees nothing of the worker but the public API. */
final class Invoker {
    /** @param result what the code returned or threw, serialised */
    record Outcome(@Nullable Cause cause, @Nullable String message, byte[] result) {}

    private final ClassLoader loader;
    private byte @Nullable [] serialisedFunction;
    private @Nullable Object function;

    Invoker(URL[] classPath) {
        ClassLoader shared = new ClassLoader(ClassLoader.getPlatformClassLoader()) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                if (name.startsWith("dev.dunlin.api.")) {
                    return Invoker.class.getClassLoader().loadClass(name);
                }
                throw new ClassNotFoundException(name);
            }
        };
        loader = new URLClassLoader(classPath, shared);
    }

    ClassLoader loader() {
        return loader;
    }

    void beginJob(byte @Nullable [] jobFunction) {
        serialisedFunction = jobFunction;
        function = null;
    }

    Outcome invoke(byte[] input) {
        Thread.currentThread().setContextClassLoader(loader);
        Object argument;
        try {
            argument = Values.read(input, loader);
            if (serialisedFunction != null && function == null) {
                function = Values.read(serialisedFunction, loader);
            }
        } catch (Throwable unreadable) {
            return failure(Cause.LAUNCH, "It cannot be loaded on the agent: ", unreadable);
        }
        Object result;
        try {
            result = call(argument);
        } catch (Throwable thrown) {
            return failure(Cause.EXCEPTION, "", thrown);
        }
        try {
            byte[] bytes = Values.write(result, _ -> {});
            Limits.checkBytes("The result", bytes.length, Limits.RESULT_BYTES);
            return new Outcome(null, null, bytes);
        } catch (Throwable unwritable) {
            return failure(Cause.EXCEPTION, "Its result cannot be sent back: ", unwritable);
        }
    }

    @SuppressWarnings("unchecked")
    private @Nullable Object call(@Nullable Object argument) throws Exception {
        if (function != null) {
            return ((RemoteFunction<@Nullable Object, ?>) function).apply(argument);
        }
        if (argument instanceof Callable<?> callable) {
            return callable.call();
        }
        ((Runnable) requireNonNull(argument)).run();
        return null;
    }

    static Outcome failure(Cause cause, String context, Throwable thrown) {
        // The trace goes to the task's log too, for those who have only the command line.
        thrown.printStackTrace();
        if (thrown instanceof OutOfMemoryError) {
            String heap = Units.formatBytes(Runtime.getRuntime().maxMemory());
            return new Outcome(
                    Cause.MEMORY,
                    "It ran out of memory, with a heap of " + heap + ": " + thrown.getMessage(),
                    serialise(thrown));
        }
        return new Outcome(cause, context + thrown, serialise(thrown));
    }

    private static byte[] serialise(Throwable thrown) {
        try {
            return Values.write(thrown, _ -> {});
        } catch (IOException | RuntimeException unserialisable) {
            return serialise(standIn(thrown, 0));
        }
    }

    /** An exception with a field that cannot travel still comes back with its text, its trace and its causes. */
    private static Throwable standIn(Throwable thrown, int depth) {
        Throwable cause = thrown.getCause() == null || depth > 20 ? null : standIn(thrown.getCause(), depth + 1);
        RuntimeException copy = new RuntimeException(thrown.toString(), cause);
        copy.setStackTrace(thrown.getStackTrace());
        return copy;
    }
}
