package dev.dunlin.protocol.wire;

import tools.jackson.core.StreamWriteFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** The JSON of the HTTP API and of {@code --json}. */
public final class Json {
    public static final String TYPE = "application/json";

    /** Skips fields that it does not know, so that a newer server may add some. */
    public static final JsonMapper MAPPER = JsonMapper.builder()
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .build();

    private Json() {}
}
