package dev.dunlin.api.policy;

/** What a {@link Placement} does with predicted run times. Each includes those before it. */
public enum Foresight {
    /** Its offers carry none, and stand for all alike agents at once. */
    NONE,

    /**
     * Where tasks have been seen to take longer on some agents than on others, each offer is one agent with its own time.
     * If the {@link Order#flexible order allows it}, an agent may also get later work that suits it better.
     */
    DIFFERENCES,

    /** Offers always carry times, from the agents' speeds if nothing has been learnt. */
    TIMES,

    /** A task also leaves the best offer, if a busy agent would have room and finish it sooner. */
    WAITING
}
