package dev.dunlin.server;

import static dev.dunlin.api.DunlinException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.dunlin.core.policy.Policies;
import dev.dunlin.protocol.wire.Home;
import dev.dunlin.protocol.wire.IoErrors;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads orders and placements from the jars in the home's folder {@code plugins}. They run inside the server. */
public final class Plugins {
    private static final Logger LOG = LoggerFactory.getLogger(Plugins.class);

    private Plugins() {}

    public static Policies policies(Home home) {
        return policies(home, List.of());
    }

    public static Policies policies(Home home, List<Path> moreJars) {
        Path folder = home.path().resolve("plugins");
        File[] found = requireNonNullElse(folder.toFile().listFiles((_, name) -> name.endsWith(".jar")), new File[0]);
        List<Path> jars = Stream.concat(Stream.of(found).sorted().map(File::toPath), moreJars.stream())
                .toList();
        AtomicBoolean told = new AtomicBoolean();
        try {
            return Policies.load(
                    new URLClassLoader(
                            jars.stream().map(Plugins::open).toArray(URL[]::new), Plugins.class.getClassLoader()),
                    fault -> {
                        if (!told.getAndSet(true)) {
                            LOG.error(
                                    "A plugin has failed. Each such call counts as a tie, and no more of them are logged",
                                    fault);
                        }
                    });
        } catch (ServiceConfigurationError | LinkageError e) {
            throw badInput("A plugin among " + jars + " cannot be loaded: " + e.getMessage());
        }
    }

    /** A class loader would pass over a missing or broken jar in silence. */
    private static URL open(Path jar) {
        try (JarFile _ = new JarFile(jar.toFile())) {
            return jar.toUri().toURL();
        } catch (IOException e) {
            throw badInput("Cannot read the plugin " + jar + ": " + IoErrors.describe(e) + ".");
        }
    }
}
