package dev.dunlin.protocol.files;

import java.nio.ByteBuffer;

/** A running SHA-256. An implementation that is declared as a service is used for large files. */
public interface Sha256 {
    /** Takes all that remains in a direct buffer. */
    void update(ByteBuffer bytes);

    /** In hexadecimal. It ends the computation. */
    String finish();
}
