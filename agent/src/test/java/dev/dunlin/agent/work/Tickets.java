package dev.dunlin.agent.work;

import java.util.List;

/** For tests in other packages. */
public final class Tickets {
    private Tickets() {}

    public static Ticket first(byte[] input) {
        return new Ticket(0, 1, input, List.of());
    }
}
