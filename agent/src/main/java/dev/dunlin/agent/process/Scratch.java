package dev.dunlin.agent.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dunlin.agent.process.Libc.Call;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/** Native memory that one thread uses for its calls to the C library, again and again. */
final class Scratch {
    /** As much as a pipe holds. */
    private static final int BYTES = 64 << 10;

    /** The first bytes are for structures, and the rest for strings. */
    private static final int STRINGS_AT = 1024;

    private static final ThreadLocal<Scratch> OWN = ThreadLocal.withInitial(() -> new Scratch(BYTES));

    private final ByteBuffer buffer;
    private final long address;

    private Scratch(int bytes) {
        buffer = ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
        address = MemorySegment.ofBuffer(buffer).address();
    }

    static Scratch ofThisThread() {
        return OWN.get();
    }

    ByteBuffer buffer() {
        return buffer.clear();
    }

    long address() {
        return address;
    }

    /** The read and write ends of a new pipe; neither if there are no descriptors left. */
    int[] pipe() {
        return Call.PIPE2.with(address, Libc.O_CLOEXEC) == 0
                ? new int[] {buffer().getInt(0), buffer.getInt(4)}
                : new int[0];
    }

    /** Lists of C strings, each with an array of pointers that ends in null. */
    record Strings(Scratch memory, int[] arrayOffsets) {
        long array(int list) {
            return memory.address + arrayOffsets[list];
        }

        /** A string of the first list. */
        long string(int index) {
            return memory.buffer.getLong(arrayOffsets[0] + index * Long.BYTES);
        }
    }

    /** The result is valid until the next call. */
    Strings strings(List<List<String>> lists) {
        int pointerBytes = 0;
        int mostTextBytes = 0;
        for (List<String> list : lists) {
            pointerBytes += (list.size() + 1) * Long.BYTES;
            for (String text : list) {
                mostTextBytes += 3 * text.length() + 1;
            }
        }
        int needed = STRINGS_AT + pointerBytes + mostTextBytes;
        Scratch memory = needed <= BYTES ? this : new Scratch(needed);
        ByteBuffer bytes = memory.buffer().position(STRINGS_AT + pointerBytes);
        int[] arrayOffsets = new int[lists.size()];
        int pointer = STRINGS_AT;
        for (int i = 0; i < lists.size(); i++) {
            arrayOffsets[i] = pointer;
            for (String text : lists.get(i)) {
                bytes.putLong(pointer, memory.address + bytes.position())
                        .put(text.getBytes(UTF_8))
                        .put((byte) 0);
                pointer += Long.BYTES;
            }
            bytes.putLong(pointer, 0);
            pointer += Long.BYTES;
        }
        return new Strings(memory, arrayOffsets);
    }
}
