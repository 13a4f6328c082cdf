package dev.dunlin.agent;

import dev.dunlin.agent.facts.Traits;
import dev.dunlin.agent.files.FileSettings;
import dev.dunlin.agent.run.Tenants;
import dev.dunlin.agent.workstation.WorkstationSettings;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.Hours;
import dev.dunlin.protocol.Resources;
import dev.dunlin.protocol.wire.Endpoint;
import dev.dunlin.protocol.wire.Home;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * @param locator finds the server; asked again for each new link
 * @param embeddedJob the one job to serve, for the agent of a {@code dunlin run}; otherwise 0
 * @param workstation null unless it works only while its owner is away
 */
public record AgentSettings(
        String name,
        Resources resources,
        Traits traits,
        Home home,
        Supplier<Endpoint> locator,
        long embeddedJob,
        Tenants tenants,
        FileSettings files,
        Hours hours,
        @Nullable WorkstationSettings workstation) {

    /** For an agent that lives inside a command, and runs all that it is given as whoever ran that. */
    public AgentSettings(
            String name, Resources resources, Traits traits, Home home, Supplier<Endpoint> locator, long embeddedJob) {
        this(
                name,
                resources,
                traits,
                home,
                locator,
                embeddedJob,
                Tenants.embedded(),
                FileSettings.DEFAULT,
                Hours.ALWAYS,
                null);
    }

    AgentProfile newInstance() {
        String instance = Long.toHexString(ThreadLocalRandom.current().nextLong() ^ System.currentTimeMillis());
        return new AgentProfile(
                name,
                instance,
                resources,
                embeddedJob,
                ProcessHandle.current().pid(),
                traits.accept(),
                traits.prefer(),
                tenants.users(),
                null,
                hours);
    }
}
