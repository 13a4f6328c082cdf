package dev.dunlin.agent.process;

import dev.dunlin.agent.process.Libc.Call;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts processes with {@code posix_spawn}. That is about three times as fast as {@link ProcessBuilder}, gives each
 * task a session of its own, and tells its use of CPU and memory.
 */
final class LinuxLauncher implements Launcher {

    private static final Logger LOG = LoggerFactory.getLogger(LinuxLauncher.class);

    /** No other agent has it, not even a later one with the same pid. */
    private final String agentId = Descendants.SELF + "-"
            + Long.toHexString(ThreadLocalRandom.current().nextLong());

    private final Spawner spawner = new Spawner();
    private final Guardian guardian = new Guardian(spawner, agentId);
    private final Descendants descendants = new Descendants(agentId, guardian);
    private volatile boolean lowPriority;
    private boolean cgroupsTried;
    private @Nullable Cgroups cgroups;

    static boolean supported() {
        return "Linux".equals(System.getProperty("os.name"))
                && Set.of("amd64", "aarch64").contains(System.getProperty("os.arch"))
                && Libc.complete();
    }

    static boolean chosen() {
        return !"portable".equals(System.getProperty("dunlin.launcher")) && supported();
    }

    @Override
    public Child launch(
            List<String> command, Path directory, Map<String, String> environment, @Nullable Confinement task)
            throws LaunchException {
        Account account = task == null ? null : task.account();
        MemoryLimit limit = task == null || task.memoryBytes() == 0 ? MemoryLimit.NONE : limitTo(task.memoryBytes());
        Path door = limit instanceof Cgroups.Group group ? group.door() : null;
        Scratch scratch = Scratch.ofThisThread();
        int[] out = scratch.pipe();
        int[] err = out.length == 0 ? out : scratch.pipe();
        try {
            if (err.length == 0) {
                throw LaunchException.shortOf("file descriptors");
            }
            int[] streams = {spawner.nothing(), out[1], err[1]};
            boolean direct = account == null && door == null;
            if (!direct) {
                // Behind a prelude, a program that cannot start would look like one that failed.
                Rights.as(
                        account,
                        () -> Programs.check(Programs.find(command.getFirst(), directory, environment), directory));
            }
            Path program = direct ? Programs.find(command.getFirst(), directory, environment) : Prelude.SHELL;
            Descendants.Family family = descendants.start(task != null, marker -> {
                List<String> variables = new ArrayList<>(environment.size() + 1);
                variables.add(marker);
                environment.forEach((name, value) -> {
                    if (!name.equals(Descendants.VARIABLE)) {
                        variables.add(name + "=" + value);
                    }
                });
                if (direct) {
                    return spawner.spawn(program, command, directory, variables, streams);
                }
                Prelude prelude = Prelude.before(command, directory, variables, account, door);
                return spawner.spawn(program, prelude.command(), Path.of("/"), prelude.variables(), streams);
            });
            LinuxChild child = new LinuxChild(family, limit, out[0], err[0]);
            if (lowPriority && task != null) {
                child.lowerPriority();
            }
            out[0] = -1;
            err[0] = -1;
            return child;
        } catch (LaunchException e) {
            limit.close();
            throw e;
        } finally {
            closeAll(out);
            closeAll(err);
        }
    }

    private MemoryLimit limitTo(long bytes) {
        try {
            Cgroups usable = cgroups();
            return usable == null ? MemoryLimit.sampled(bytes) : usable.create(bytes);
        } catch (IOException tooMany) {
            return MemoryLimit.sampled(bytes);
        }
    }

    /** Looked into when the first task has a limit. {@code -Ddunlin.cgroups=false} does without. */
    private synchronized @Nullable Cgroups cgroups() {
        if (!cgroupsTried) {
            cgroupsTried = true;
            Optional<Path> own =
                    "false".equals(System.getProperty("dunlin.cgroups")) ? Optional.empty() : Cgroups.own();
            own.ifPresent(guardian.ledger()::setCgroup);
            cgroups = own.map(parent -> new Cgroups(parent, agentId))
                    .filter(candidate -> Prelude.works(null) && candidate.prepare())
                    .orElse(null);
            LOG.info("Memory limits are enforced by {}.", cgroups == null ? "sampling" : "cgroups");
        }
        return cgroups;
    }

    static void closeAll(int... descriptors) {
        for (int descriptor : descriptors) {
            if (descriptor >= 0) {
                Call.CLOSE.with(descriptor);
            }
        }
    }

    @Override
    public void lowerPriority() {
        lowPriority = true;
    }

    @Override
    public void awaitLaunches() {
        descendants.awaitBirths();
    }

    @Override
    public boolean suspend() {
        descendants.suspend();
        guardian.stopTimer();
        return true;
    }

    @Override
    public String id() {
        return agentId;
    }

    @Override
    public void resume() {
        descendants.resume();
    }

    @Override
    public void suspendIfFrozenAt(long deadline) {
        guardian.suspendAt(deadline);
    }

    @Override
    public synchronized void close() {
        descendants.close();
        if (cgroups != null) {
            cgroups.close();
        }
        guardian.close();
    }
}
