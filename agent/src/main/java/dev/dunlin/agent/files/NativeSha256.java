package dev.dunlin.agent.files;

import dev.dunlin.protocol.files.Sha256;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;
import java.util.HexFormat;

/**
 * OpenSSL's SHA-256, where the machine has it. Dunlin's JVMs mostly run without the optimising compiler, and the JDK's
 * own then goes without the processor's instructions for it, at about a tenth of the speed.
 */
@SuppressWarnings("restricted")
public final class NativeSha256 implements Sha256 {
    private static final SymbolLookup LIBRARY = SymbolLookup.libraryLookup("libcrypto.so.3", Arena.global());
    private static final MethodHandle INIT = function("SHA256_Init", ValueLayout.ADDRESS);
    private static final MethodHandle UPDATE =
            function("SHA256_Update", ValueLayout.ADDRESS, ValueLayout.ADDRESS, ValueLayout.JAVA_LONG);
    private static final MethodHandle FINAL = function("SHA256_Final", ValueLayout.ADDRESS, ValueLayout.ADDRESS);

    /** {@code SHA256_CTX} has 112 bytes. */
    private final MemorySegment state = Arena.ofAuto().allocate(128, 16);

    public NativeSha256() {
        call(INIT, state);
    }

    private static MethodHandle function(String name, MemoryLayout... arguments) {
        return Linker.nativeLinker().downcallHandle(LIBRARY.findOrThrow(name), FunctionDescriptor.ofVoid(arguments));
    }

    private static void call(MethodHandle function, Object... arguments) {
        try {
            function.invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void update(ByteBuffer bytes) {
        call(UPDATE, state, MemorySegment.ofBuffer(bytes), (long) bytes.remaining());
    }

    @Override
    public String finish() {
        MemorySegment digest = Arena.ofAuto().allocate(32);
        call(FINAL, digest, state);
        return HexFormat.of().formatHex(digest.toArray(ValueLayout.JAVA_BYTE));
    }
}
