package dev.dunlin.api;

/**
 * How busy an agent's machine was, with its tasks and all other programs.
 *
 * @param atMillis by the agent's clock
 * @param cpu the part of all CPUs that was in use since the sample before, from 0 to 1
 * @param memory the part of the memory that was in use, from 0 to 1
 * @param running how many tasks the agent ran
 */
public record LoadSample(long atMillis, double cpu, double memory, int running) {
    public LoadSample {
        cpu = part(cpu);
        memory = part(memory);
    }

    private static double part(double value) {
        return value > 0 ? Math.round(Math.min(value, 1) * 1000) / 1000.0 : 0;
    }
}
