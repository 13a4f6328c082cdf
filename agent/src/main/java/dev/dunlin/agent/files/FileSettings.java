package dev.dunlin.agent.files;

import java.util.Set;

/**
 * @param cacheBytes how much the agent keeps of files that no task is using
 * @param fileSystems the names of the shared file systems that it sees
 */
public record FileSettings(long cacheBytes, Set<String> fileSystems) {
    public static final FileSettings DEFAULT = new FileSettings(10L << 30, Set.of());
}
