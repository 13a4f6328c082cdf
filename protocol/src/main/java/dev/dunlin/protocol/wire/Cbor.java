package dev.dunlin.protocol.wire;

import com.fasterxml.jackson.annotation.JsonFormat;
import dev.dunlin.api.Attempt;
import dev.dunlin.api.Output;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.dataformat.cbor.CBORMapper;

/** The binary form of links and of the store. */
public final class Cbor {
    public static final String TYPE = "application/cbor";

    /** There is one of each of these for every task, so they travel as arrays, without their fields' names. */
    public static final CBORMapper MAPPER = CBORMapper.builder()
            .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .withConfigOverride(
                    Attempt.class, type -> type.setFormat(JsonFormat.Value.forShape(JsonFormat.Shape.ARRAY)))
            .withConfigOverride(Output.class, type -> type.setFormat(JsonFormat.Value.forShape(JsonFormat.Shape.ARRAY)))
            .build();

    private Cbor() {}
}
