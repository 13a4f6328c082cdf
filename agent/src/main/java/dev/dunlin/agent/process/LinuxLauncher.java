package dev.dunlin.agent.process;

import dev.dunlin.agent.process.Libc.Call;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Starts processes with {@code posix_spawn}. That is about three times as fast as {@link ProcessBuilder}, gives each
 * task a session of its own, and tells its use of CPU and memory.
 */
final class LinuxLauncher implements Launcher {
    private static final int SETSIGDEF = 0x04;
    private static final int SETSIGMASK = 0x08;
    private static final int SETSID = 0x80;

    private static final int E2BIG = 7;
    private static final int ENOEXEC = 8;
    private static final int ETXTBSY = 26;

    /** Room for any of the C library's opaque structures. */
    private static final int OPAQUE_BYTES = 512;

    private final MemorySegment attributes = Arena.global().allocate(OPAQUE_BYTES, 8);
    private final Descendants descendants = new Descendants();
    private final int emptyInput;

    static boolean supported() {
        return "Linux".equals(System.getProperty("os.name"))
                && Set.of("amd64", "aarch64").contains(System.getProperty("os.arch"))
                && Libc.complete();
    }

    LinuxLauncher() {
        try (Arena arena = Arena.ofConfined()) {
            // A task must not inherit the signals that the JVM, or whatever started it, ignores or blocks.
            MemorySegment signals = arena.allocate(OPAQUE_BYTES, 8);
            Call.POSIX_SPAWNATTR_INIT.with(attributes.address());
            Call.POSIX_SPAWNATTR_SETSIGMASK.with(attributes.address(), signals.address());
            Call.SIGFILLSET.with(signals.address());
            Call.POSIX_SPAWNATTR_SETSIGDEFAULT.with(attributes.address(), signals.address());
            Call.POSIX_SPAWNATTR_SETFLAGS.with(attributes.address(), SETSID | SETSIGDEF | SETSIGMASK);
            emptyInput = Call.OPEN.with(arena.allocateFrom("/dev/null").address(), Libc.O_CLOEXEC);
        }
    }

    @Override
    public Child launch(
            List<String> command, Path directory, Map<String, String> environment, @Nullable Confinement task)
            throws LaunchException {
        Path program = Programs.find(command.getFirst(), directory, environment);
        Scratch scratch = Scratch.ofThisThread();
        int[] out = scratch.pipe();
        int[] err = out.length == 0 ? out : scratch.pipe();
        try {
            if (err.length == 0) {
                throw LaunchException.shortOf("file descriptors");
            }
            Descendants.Family family = descendants.start(task != null, marker -> {
                List<String> variables = new ArrayList<>(environment.size() + 1);
                environment.forEach((name, value) -> variables.add(name + "=" + value));
                variables.add(marker);
                return spawn(scratch, program, command, directory, variables, out[1], err[1]);
            });
            LinuxChild child = new LinuxChild(family, out[0], err[0]);
            out[0] = -1;
            err[0] = -1;
            return child;
        } finally {
            closeAll(out);
            closeAll(err);
        }
    }

    static void closeAll(int... descriptors) {
        for (int descriptor : descriptors) {
            if (descriptor >= 0) {
                Call.CLOSE.with(descriptor);
            }
        }
    }

    private int spawn(
            Scratch scratch,
            Path program,
            List<String> command,
            Path directory,
            List<String> variables,
            int out,
            int err)
            throws LaunchException {
        Scratch.Strings strings =
                scratch.strings(List.of(List.of(program.toString(), directory.toString()), command, variables));
        long actions = scratch.address() + Long.BYTES;
        Call.POSIX_SPAWN_FILE_ACTIONS_INIT.with(actions);
        int error = Call.POSIX_SPAWN_FILE_ACTIONS_ADDDUP2.with(actions, emptyInput, 0)
                | Call.POSIX_SPAWN_FILE_ACTIONS_ADDDUP2.with(actions, out, 1)
                | Call.POSIX_SPAWN_FILE_ACTIONS_ADDDUP2.with(actions, err, 2)
                | Call.POSIX_SPAWN_FILE_ACTIONS_ADDCLOSEFROM_NP.with(actions, 3)
                | Call.POSIX_SPAWN_FILE_ACTIONS_ADDCHDIR_NP.with(actions, strings.string(1));
        try {
            error = error != 0
                    ? LaunchException.ENOMEM
                    : Call.POSIX_SPAWN.with(
                            scratch.address(),
                            strings.string(0),
                            actions,
                            attributes.address(),
                            strings.array(1),
                            strings.array(2));
        } finally {
            Call.POSIX_SPAWN_FILE_ACTIONS_DESTROY.with(actions);
            java.lang.ref.Reference.reachabilityFence(strings);
        }
        if (error == ENOEXEC && Programs.isText(program)) {
            List<String> script = new ArrayList<>(List.of("sh", program.toString()));
            script.addAll(command.subList(1, command.size()));
            return spawn(scratch, Path.of("/bin/sh"), script, directory, variables, out, err);
        }
        Optional<String> lacking = LaunchException.lacking(error);
        if (lacking.isPresent()) {
            throw LaunchException.shortOf(lacking.get());
        }
        return switch (error) {
            case 0 -> scratch.buffer().getInt(0);
            case E2BIG ->
                throw Programs.explain(program, directory, "its arguments or environment are too long for this system");
            case ENOEXEC -> throw Programs.explain(program, directory, "it is not a program for this machine");
            case ETXTBSY -> throw Programs.explain(program, directory, "it is still being written");
            default -> throw Programs.explain(program, directory, "system error " + error);
        };
    }

    @Override
    public boolean suspend() {
        descendants.suspend();
        return true;
    }

    @Override
    public void resume() {
        descendants.resume();
    }

    @Override
    public void close() {
        descendants.close();
    }
}
