package dev.dunlin.protocol.wire;

/** The headers that come with an attempt's output, so that a reader can follow it. */
public final class OutputHeaders {
    /** The number of the attempt that the bytes are from. */
    public static final String ATTEMPT = "Dunlin-Attempt";

    /** What may follow these bytes: one of the three values below. */
    public static final String MORE = "Dunlin-More";

    public static final String MORE_OUTPUT = "output";
    public static final String MORE_ATTEMPTS = "attempts";
    public static final String NO_MORE = "none";

    private OutputHeaders() {}
}
