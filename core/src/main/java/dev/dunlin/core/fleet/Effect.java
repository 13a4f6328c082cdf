package dev.dunlin.core.fleet;

import dev.dunlin.protocol.ToAgent;

/** Something to tell an agent once the round is stored. The caller adds the inputs to an assignment. */
public record Effect(String agent, ToAgent message) {}
