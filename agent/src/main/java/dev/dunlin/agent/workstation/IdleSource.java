package dev.dunlin.agent.workstation;

import java.io.IOException;

/** One way to learn of input from a keyboard or mouse. After a failure, the next reading tries afresh. */
interface IdleSource extends AutoCloseable {
    /** A source that hangs must not keep tasks running under the owner's hands. */
    int TIMEOUT_MILLIS = 500;

    /**
     * The time since the last input; {@code Long.MAX_VALUE} if it knows of none.
     *
     * @throws IOException with a clause that names the source and the cause
     */
    long idleMillis() throws IOException;

    @Override
    default void close() {}
}
