package dev.dunlin.cli;

import dev.dunlin.agent.process.Accounts;
import dev.dunlin.cli.service.Installer;
import dev.dunlin.cli.service.Launchd;
import dev.dunlin.cli.service.Systemd;
import dev.dunlin.cli.service.TaskScheduler;
import dev.dunlin.protocol.wire.Home;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where an agent's service is, for installing and removing it. */
final class ServiceOptions {
    enum Kind {
        SYSTEMD,
        LAUNCHD,
        WINDOWS
    }

    @Option(names = "--user", description = "A service of your own session, which is the default for all but root.")
    boolean user;

    @Option(names = "--dir", paramLabel = "FOLDER", description = "Keep the files there, and start or stop nothing.")
    @Nullable
    Path folder;

    @Option(
            names = "--manager",
            paramLabel = "NAME",
            description = "systemd, launchd or windows (default: this system's).")
    Kind kind = ofThisSystem();

    private static Kind ofThisSystem() {
        String system = System.getProperty("os.name");
        return system.startsWith("Windows") ? Kind.WINDOWS : system.startsWith("Mac") ? Kind.LAUNCHD : Kind.SYSTEMD;
    }

    Installer installer(Home home) {
        boolean own = user || !Accounts.isRoot();
        return new Installer(
                switch (kind) {
                    case SYSTEMD -> new Systemd(own, Home.ofUser());
                    case LAUNCHD -> new Launchd(own, Home.ofUser());
                    case WINDOWS -> new TaskScheduler(home.path().resolve("services"));
                },
                folder);
    }
}
