package dev.dunlin.agent.work;

import dev.dunlin.protocol.FromAgent;
import java.util.List;

/**
 * Ended attempts and output of one instance of an agent, which the server may not have stored.
 *
 * @param messages {@link FromAgent.Ended}, {@link FromAgent.Chunk} and {@link FromAgent.Note}, oldest first
 */
public record Results(String instance, List<FromAgent> messages) {}
