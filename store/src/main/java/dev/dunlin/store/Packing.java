package dev.dunlin.store;

import dev.dunlin.protocol.wire.Cbor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.roaringbitmap.RoaringBitmap;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.module.SimpleModule;

/** The packed columns. They are CBOR, and part of the stored format like the tables around them. */
final class Packing {
    /** How many neighbouring tasks share a block of history. Looking up one task reads its whole block. */
    static final int BLOCK_TASKS = 256;

    static final int DROPPED_BLOCK = -1;

    private static final ObjectMapper MAPPER = Cbor.MAPPER
            .rebuild()
            .addModule(new SimpleModule()
                    .addSerializer(RoaringBitmap.class, new BitmapWriter())
                    .addDeserializer(RoaringBitmap.class, new BitmapReader()))
            .build();

    private Packing() {}

    static byte[] pack(Object value) {
        return MAPPER.writeValueAsBytes(value);
    }

    static <T> T unpack(byte[] packed, Class<T> type) {
        return MAPPER.readValue(packed, type);
    }

    /** Writes the portable format that all Roaring libraries share. */
    private static final class BitmapWriter extends ValueSerializer<RoaringBitmap> {
        @Override
        public void serialize(RoaringBitmap tasks, JsonGenerator generator, SerializationContext context) {
            ByteBuffer bytes = ByteBuffer.allocate(tasks.serializedSizeInBytes());
            tasks.serialize(bytes);
            generator.writeBinary(bytes.array());
        }
    }

    private static final class BitmapReader extends ValueDeserializer<RoaringBitmap> {
        @Override
        public RoaringBitmap deserialize(JsonParser parser, DeserializationContext context) {
            try {
                RoaringBitmap tasks = new RoaringBitmap();
                tasks.deserialize(ByteBuffer.wrap(parser.getBinaryValue()));
                return tasks;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
