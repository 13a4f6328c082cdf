package dev.dunlin.agent;

import dev.dunlin.protocol.Resources;
import dev.dunlin.protocol.wire.Endpoint;
import dev.dunlin.protocol.wire.Home;
import java.util.function.Supplier;

/**
 * @param locator finds the server; asked again for each new link
 * @param embeddedJob the one job to serve, for the agent of a {@code dunlin run}; otherwise 0
 */
public record AgentSettings(
        String name, Resources resources, Home home, Supplier<Endpoint> locator, long embeddedJob) {}
