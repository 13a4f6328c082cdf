package dev.dunlin.server.providers;

import dev.dunlin.core.supply.Report;
import java.util.List;
import java.util.Map;

/**
 * A way to get machines. It knows each by the allocation's name alone, which is stored before the start. So whichever
 * server is active can give back any machine, even one whose start no server saw end.
 *
 * <p>Calls may block. Stops run beside each other and beside the other two.
 */
interface Provider {
    /** Its message is a sentence that anyone may read. What a command printed belongs in the allocation's log. */
    final class Trouble extends Exception {
        Trouble(String message) {
            super(message);
        }
    }

    /** Asks for a machine that runs the script, and does not wait for it. */
    void start(Site site, AgentScript script) throws Trouble;

    /** News of allocations whose agents have yet to join, by name. It is asked every second, and may have none. */
    Map<String, Report> look(List<Site> sites);

    /** Returns once the machine is given back. It may be called again, or for one that never started. */
    void stop(Site site) throws Trouble;
}
