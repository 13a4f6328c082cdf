package dev.dunlin.api;

/**
 * What an attempt wrote to one channel.
 *
 * @param size how many bytes are kept
 * @param tail the last of those bytes. Short output is all here; the rest is read from the server.
 * @param cut whether the attempt wrote more than its limit
 */
public record Output(long size, byte[] tail, boolean cut) {
    public static final Output NONE = new Output(0, new byte[0], false);

    /** Whether {@link #tail} holds everything. */
    public boolean whole() {
        return size == tail.length;
    }
}
