package dev.dunlin.agent.run;

import dev.dunlin.agent.work.Ticket;
import dev.dunlin.api.Attempt;
import dev.dunlin.protocol.FromAgent;
import java.util.List;

/** What a runner sees of the agent while it occupies one slot of one job. */
public interface Slot {
    /** The next tickets; none if the runner should end. Each must come back through {@link #ended} or {@link #putBack}. */
    List<Ticket> take(int most);

    void ended(List<Attempt> attempts);

    void putBack(List<Ticket> unstarted);

    void output(FromAgent.Chunk chunk);

    void note(FromAgent.Note note);

    /** Waits at most this long for the server to take earlier output, and returns whether more may be read. */
    boolean awaitRoom(int millis);
}
