package dev.dunlin.agent.workstation;

import static dev.dunlin.api.DunlinException.badInput;

import java.time.Duration;
import java.util.List;

/**
 * @param idle how long keyboard and mouse must have rested
 * @param handBackAfter how long tasks stay suspended before they go to other agents
 * @param otherCpus how many CPUs other programs may use while the agent still takes tasks
 * @param onBattery whether to work on battery too
 * @param sources as {@link IdleSources#open} takes them; none for the usual ones of this system
 */
public record WorkstationSettings(
        Duration idle, Duration handBackAfter, double otherCpus, boolean onBattery, List<String> sources) {
    public WorkstationSettings {
        if (idle.toSeconds() < 1) {
            throw badInput("--idle must be at least 1s.");
        }
        if (!(otherCpus > 0 && Double.isFinite(otherCpus))) {
            throw badInput("--other-cpus must be a number above 0, not " + otherCpus + ".");
        }
        sources.forEach(IdleSources::open); // each connects only when it is first read
    }
}
