package dev.dunlin.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The Java side of a job.
 *
 * @param classPath the SHA-256 of each jar, in order
 * @param function serialised, and applied to each task's input. Null if each input is itself code to call; such a
 *     job takes more tasks at any time.
 */
public record JavaCode(List<String> classPath, byte @Nullable [] function) {}
