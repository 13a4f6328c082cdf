package dev.dunlin.protocol.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;

/** Reads what an {@link Encoder} wrote. Malformed input gives an unchecked exception, and never a huge allocation. */
public final class Decoder {
    private static final byte[] EMPTY = new byte[0];

    /** No frame or chunk stands for more, so a short one cannot be made to fill the heap. */
    private static final long MOST_REPEATED_BYTES = Link.MAX_FRAME_BYTES;

    private final byte[] bytes;
    private int position;
    private long repeated;

    public Decoder(byte[] bytes) {
        this.bytes = bytes;
    }

    public long number() {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = bytes[position++];
            value |= (next & 0x7fL) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }

    public int integer() {
        return (int) number();
    }

    public boolean flag() {
        return number() != 0;
    }

    /** The length of a list whose elements take at least a byte each. */
    public int count() {
        long count = number();
        if (count < 0 || count > bytes.length - position) {
            throw new IllegalArgumentException("a length of " + count + " is more than what follows it");
        }
        return (int) count;
    }

    public byte[] bytes() {
        int length = count();
        position += length;
        return length == 0 ? EMPTY : Arrays.copyOfRange(bytes, position - length, position);
    }

    public byte[] rest() {
        return Arrays.copyOfRange(bytes, position, bytes.length);
    }

    public String text() {
        return new String(bytes(), UTF_8);
    }

    public int[] numbers() {
        int[] values = new int[count()];
        for (int i = 0; i < values.length; i++) {
            values[i] = integer();
        }
        return values;
    }

    public List<byte[]> byteArrays() {
        byte[][] values = new byte[count()][];
        byte[] previous = EMPTY;
        for (int i = 0; i < values.length; i++) {
            int shared = integer();
            int own = count();
            repeated += shared;
            if (shared < 0 || shared > previous.length || repeated > MOST_REPEATED_BYTES) {
                throw new IllegalArgumentException("a list repeats more than it could have been sent with");
            }
            values[i] = Arrays.copyOf(previous, shared + own);
            System.arraycopy(bytes, position, values[i], shared, own);
            position += own;
            previous = values[i];
        }
        return Arrays.asList(values);
    }
}
