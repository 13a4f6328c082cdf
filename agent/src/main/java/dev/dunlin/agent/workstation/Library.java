package dev.dunlin.agent.workstation;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A system's native library, which is loaded when it is first called. */
@SuppressWarnings("restricted")
final class Library {
    private final String name;
    private final Map<String, MethodHandle> functions = new HashMap<>();
    private @Nullable SymbolLookup symbols;

    Library(String name) {
        this.name = name;
    }

    int callForInt(String function, Object... arguments) throws IOException {
        return (int) requireNonNull(call(function, JAVA_INT, arguments));
    }

    MemorySegment callForPointer(String function, Object... arguments) throws IOException {
        return (MemorySegment) requireNonNull(call(function, ADDRESS, arguments));
    }

    /**
     * @param result null for void
     * @param arguments each an Integer, a Byte, a Long or a MemorySegment, as the function declares them
     */
    synchronized @Nullable Object call(String function, @Nullable MemoryLayout result, Object... arguments)
            throws IOException {
        MethodHandle handle = functions.get(function);
        if (handle == null) {
            MemoryLayout[] layouts = Stream.of(arguments).map(Library::layout).toArray(MemoryLayout[]::new);
            handle = Linker.nativeLinker()
                    .downcallHandle(
                            find(function),
                            result == null
                                    ? FunctionDescriptor.ofVoid(layouts)
                                    : FunctionDescriptor.of(result, layouts));
            functions.put(function, handle);
        }
        try {
            return handle.invokeWithArguments(arguments);
        } catch (Throwable impossible) {
            throw new IllegalStateException("calling " + function + " failed", impossible);
        }
    }

    private static MemoryLayout layout(Object argument) {
        return switch (argument) {
            case Byte _ -> JAVA_BYTE;
            case Integer _ -> JAVA_INT;
            case Long _ -> JAVA_LONG;
            default -> ADDRESS;
        };
    }

    private MemorySegment find(String function) throws IOException {
        try {
            if (symbols == null) {
                symbols = SymbolLookup.libraryLookup(name, Arena.global());
            }
        } catch (IllegalArgumentException e) {
            throw new IOException("this system has no " + name, e);
        }
        return symbols.find(function).orElseThrow(() -> new IOException(name + " is too old to have " + function));
    }
}
