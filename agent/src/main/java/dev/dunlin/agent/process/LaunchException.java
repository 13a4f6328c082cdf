package dev.dunlin.agent.process;

import java.util.Optional;

/** A process could not be started. The message names the path and the cause. */
public final class LaunchException extends Exception {
    private static final long serialVersionUID = 1;

    static final int ENOMEM = 12;
    private static final int EAGAIN = 11;
    private static final int ENFILE = 23;
    private static final int EMFILE = 24;

    private final boolean shortage;

    public LaunchException(String message) {
        this(message, false);
    }

    private LaunchException(String message, boolean shortage) {
        super(message);
        this.shortage = shortage;
    }

    /** What the machine is short of, if that is what the system's error number means. */
    static Optional<String> lacking(int error) {
        return switch (error) {
            case EAGAIN -> Optional.of("processes");
            case ENOMEM -> Optional.of("memory");
            case ENFILE, EMFILE -> Optional.of("file descriptors");
            default -> Optional.empty();
        };
    }

    static LaunchException shortOf(String resource) {
        return passing("the machine is short of " + resource);
    }

    public static LaunchException passing(String message) {
        return new LaunchException(message, true);
    }

    /** Whether the machine is to blame and not the task, so that waiting may help. */
    public boolean shortage() {
        return shortage;
    }
}
