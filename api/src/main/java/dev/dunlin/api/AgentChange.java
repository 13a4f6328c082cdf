package dev.dunlin.api;

/** The state in which an {@link AgentAction} has left an agent. */
public record AgentChange(String name, AgentState state) {}
