package dev.dunlin.api;

import java.util.List;

/** The answer to a submission. A warning says, for instance, that no agent is large enough. */
public record Accepted(long id, List<String> warnings) {}
