package dev.dunlin.agent.process;

/** A process could not be started. The message names the path and the cause. */
public final class LaunchException extends Exception {
    private static final long serialVersionUID = 1;

    private final boolean shortage;

    public LaunchException(String message) {
        this(message, false);
    }

    private LaunchException(String message, boolean shortage) {
        super(message);
        this.shortage = shortage;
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
