package dev.dunlin.protocol.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The functions, arguments and results of Java tasks as bytes. Only clients and workers read them; to servers and
 * agents they stay bytes.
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

    private Values() {}

    /** @param classes is told each class that a reader will need */
    public static byte[] write(@Nullable Object value, Consumer<Class<?>> classes) throws IOException {
        if (value == null) {
            return new byte[] {NULL};
        } else if (value instanceof Integer number) {
            return tagged(INTEGER, Integer.BYTES).putInt(number).array();
        } else if (value instanceof Long number) {
            return tagged(LONG, Long.BYTES).putLong(number).array();
        } else if (value instanceof Double number) {
            return tagged(DOUBLE, Double.BYTES).putDouble(number).array();
        } else if (value instanceof Boolean flag) {
            return new byte[] {BOOLEAN, (byte) (flag ? 1 : 0)};
        } else if (value instanceof byte[] bytes) {
            return tagged(BYTES, bytes.length).put(bytes).array();
        } else if (value instanceof String text && survivesUtf8(text)) {
            byte[] bytes = text.getBytes(UTF_8);
            return tagged(STRING, bytes.length).put(bytes).array();
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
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

    /** UTF-8 would turn half of a surrogate pair into a question mark. */
    private static boolean survivesUtf8(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                return false;
            }
        }
        return true;
    }

    private static ByteBuffer tagged(byte tag, int length) {
        return ByteBuffer.allocate(1 + length).put(tag);
    }

    public static @Nullable Object read(byte[] bytes, ClassLoader loader) throws IOException, ClassNotFoundException {
        return switch (bytes[0]) {
            case NULL -> null;
            case INTEGER -> ByteBuffer.wrap(bytes).getInt(1);
            case LONG -> ByteBuffer.wrap(bytes).getLong(1);
            case DOUBLE -> ByteBuffer.wrap(bytes).getDouble(1);
            case BOOLEAN -> bytes[1] != 0;
            case STRING -> new String(bytes, 1, bytes.length - 1, UTF_8);
            case BYTES -> Arrays.copyOfRange(bytes, 1, bytes.length);
            case SERIALISED -> deserialise(bytes, loader);
            default -> throw new IOException("unknown kind of value: " + bytes[0]);
        };
    }

    private static Object deserialise(byte[] bytes, ClassLoader loader) throws IOException, ClassNotFoundException {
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
            return objects.readObject();
        }
    }
}
