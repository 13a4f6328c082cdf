package dev.dunlin.protocol.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.lang.invoke.SerializedLambda;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The functions, arguments and results of Java tasks as bytes. Only clients and workers read them; to servers and
 * agents they stay bytes, from which a server takes only a name and plain numbers.
 *
 * <p>Java serialisation costs more than the rest of a short task, so the commonest values take a short cut.
 */
public final class Values {
    private static final byte NULL = 0;
    private static final byte INTEGER = 1;
    private static final byte LONG = 2;
    private static final byte DOUBLE = 3;
    private static final byte BOOLEAN = 4;
    private static final byte STRING = 5;
    private static final byte BYTES = 6;
    private static final byte SERIALISED = 7;
    private static final byte LAMBDA = 8;

    /** A lambda's name, and then the lambda as {@link #SERIALISED}. */
    private static final byte NAMED = 9;

    /** Where Java serialisation has the length of the class's name, after its magic, version and two tags. */
    private static final int CLASS_NAME_AT = 7;

    private Values() {}

    /** @param classes is told each class that a reader will need */
    public static byte[] write(@Nullable Object value, Consumer<Class<?>> classes) throws IOException {
        byte[] plain = writePlain(value);
        if (plain != null) {
            return plain;
        }
        if (requireNonNull(value).getClass().isHidden()) {
            Encoder out = new Encoder().number(LAMBDA);
            if (Lambdas.write(out, value, classes)) {
                return out.toBytes();
            }
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        if (value.getClass().isHidden()) {
            bytes.writeBytes(
                    new Encoder().number(NAMED).text(Lambdas.name(value)).toBytes());
        }
        bytes.write(SERIALISED);
        try (ObjectOutputStream objects = new ObjectOutputStream(bytes) {
            @Override
            protected void annotateClass(Class<?> type) {
                classes.accept(type);
            }
        }) {
            objects.writeObject(value);
        }
        return bytes.toByteArray();
    }

    /** Null unless it is a value that needs no class but the JDK's, and no serialisation. */
    static byte @Nullable [] writePlain(@Nullable Object value) {
        if (value == null) {
            return new byte[] {NULL};
        } else if (value instanceof Integer number) {
            return fixed(INTEGER, number, Integer.BYTES);
        } else if (value instanceof Long number) {
            return fixed(LONG, number, Long.BYTES);
        } else if (value instanceof Double number) {
            return fixed(DOUBLE, Double.doubleToRawLongBits(number), Double.BYTES);
        } else if (value instanceof Boolean flag) {
            return fixed(BOOLEAN, flag ? 1 : 0, 1);
        } else if (value instanceof byte[] bytes) {
            return tagged(BYTES, bytes);
        } else if (value instanceof String text && survivesUtf8(text)) {
            return tagged(STRING, text.getBytes(UTF_8));
        }
        return null;
    }

    /** UTF-8 would turn half of a surrogate pair into a question mark. */
    private static boolean survivesUtf8(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                return false;
            }
        }
        return true;
    }

    private static byte[] fixed(byte tag, long bits, int length) {
        byte[] bytes = new byte[1 + length];
        bytes[0] = tag;
        for (int i = 0; i < length; i++) {
            bytes[1 + i] = (byte) (bits >> (8 * i));
        }
        return bytes;
    }

    private static long bits(byte[] fixed) {
        long bits = 0;
        for (int i = fixed.length - 1; i > 0; i--) {
            bits = (bits << 8) | (fixed[i] & 0xff);
        }
        return bits;
    }

    private static byte[] tagged(byte tag, byte[] content) {
        byte[] bytes = new byte[1 + content.length];
        bytes[0] = tag;
        System.arraycopy(content, 0, bytes, 1, content.length);
        return bytes;
    }

    /** For a worker, which is about to run the sender's code anyway. */
    public static @Nullable Object read(byte[] bytes, ClassLoader loader) throws IOException, ClassNotFoundException {
        return read(bytes, loader, null);
    }

    public static @Nullable Object read(byte[] bytes, ClassLoader loader, @Nullable ResultFilter filter)
            throws IOException, ClassNotFoundException {
        return switch (bytes[0]) {
            case NULL -> null;
            case INTEGER -> (int) bits(bytes);
            case LONG -> bits(bytes);
            case DOUBLE -> Double.longBitsToDouble(bits(bytes));
            case BOOLEAN -> bytes[1] != 0;
            case STRING -> new String(bytes, 1, bytes.length - 1, UTF_8);
            case BYTES -> Arrays.copyOfRange(bytes, 1, bytes.length);
            case SERIALISED -> deserialise(bytes, loader, filter);
            case NAMED -> {
                Decoder in = afterTag(bytes);
                var unused = in.bytes();
                yield deserialise(in.rest(), loader, filter);
            }
            case LAMBDA -> {
                if (filter != null) {
                    filter.check(SerializedLambda.class);
                }
                yield Lambdas.read(afterTag(bytes), loader, filter);
            }
            default -> throw new IOException("unknown kind of value: " + bytes[0]);
        };
    }

    private static Decoder afterTag(byte[] bytes) {
        Decoder in = new Decoder(bytes);
        var unused = in.number();
        return in;
    }

    /** The class of some code, and a lambda's method, found without loading either. Empty if the bytes do not say. */
    public static String nameOf(byte[] bytes) {
        try {
            return switch (bytes[0]) {
                case LAMBDA -> Lambdas.nameIn(afterTag(bytes).text());
                case NAMED -> afterTag(bytes).text();
                case SERIALISED ->
                    new String(bytes, CLASS_NAME_AT + 2, ByteBuffer.wrap(bytes).getChar(CLASS_NAME_AT), UTF_8);
                default -> "";
            };
        } catch (IllegalArgumentException | IndexOutOfBoundsException malformed) {
            return "";
        }
    }

    /** A plain number as {@code value}, or those that a lambda captures as {@code arg1}, {@code arg2} and so on. */
    public static void numbersIn(byte[] bytes, BiConsumer<String, Double> found) {
        if (bytes.length == 0 || bytes[0] != LAMBDA) {
            offerNumber("value", bytes, found);
            return;
        }
        try {
            Decoder in = afterTag(bytes);
            var unused = in.bytes();
            for (int argument = 1, count = in.count(); argument <= count; argument++) {
                offerNumber("arg" + argument, in.bytes(), found);
            }
        } catch (IllegalArgumentException | IndexOutOfBoundsException malformed) {
            // The task will fail when a worker reads it.
        }
    }

    private static void offerNumber(String name, byte[] bytes, BiConsumer<String, Double> found) {
        double value = switch (bytes.length == 0 ? NULL : bytes[0]) {
            case INTEGER -> (int) bits(bytes);
            case LONG -> (double) bits(bytes);
            case DOUBLE -> Double.longBitsToDouble(bits(bytes));
            default -> Double.NaN;
        };
        if (Double.isFinite(value)) {
            found.accept(name, value);
        }
    }

    private static Object deserialise(byte[] bytes, ClassLoader loader, @Nullable ResultFilter filter)
            throws IOException, ClassNotFoundException {
        try (ObjectInputStream objects = new ObjectInputStream(new ByteArrayInputStream(bytes, 1, bytes.length - 1)) {
            @Override
            protected Class<?> resolveClass(ObjectStreamClass description) throws IOException, ClassNotFoundException {
                try {
                    return Class.forName(description.getName(), false, loader);
                } catch (ClassNotFoundException e) {
                    return super.resolveClass(description); // knows the primitive types
                }
            }
        }) {
            return filter == null ? objects.readObject() : filter.read(objects, bytes.length);
        }
    }
}
