package dev.dunlin.agent.process;

import dev.dunlin.agent.process.Libc.Call;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Calls {@code posix_spawn}. Each process gets a session of its own. */
final class Spawner {
    private static final int SETSIGDEF = 0x04;
    private static final int SETSIGMASK = 0x08;
    private static final int SETSID = 0x80;

    private static final int E2BIG = 7;
    private static final int ENOEXEC = 8;
    private static final int ETXTBSY = 26;

    /** Room for any of the C library's opaque structures. */
    private static final int OPAQUE_BYTES = 512;

    private final MemorySegment attributes = Arena.global().allocate(OPAQUE_BYTES, 8);
    private final int nothing;

    Spawner() {
        try (Arena arena = Arena.ofConfined()) {
            // A task must not inherit the signals that the JVM, or whatever started it, ignores or blocks.
            MemorySegment signals = arena.allocate(OPAQUE_BYTES, 8);
            Call.POSIX_SPAWNATTR_INIT.with(attributes.address());
            Call.POSIX_SPAWNATTR_SETSIGMASK.with(attributes.address(), signals.address());
            Call.SIGFILLSET.with(signals.address());
            Call.POSIX_SPAWNATTR_SETSIGDEFAULT.with(attributes.address(), signals.address());
            Call.POSIX_SPAWNATTR_SETFLAGS.with(attributes.address(), SETSID | SETSIGDEF | SETSIGMASK);
            nothing = Call.OPEN.with(arena.allocateFrom("/dev/null").address(), Libc.O_RDWR | Libc.O_CLOEXEC);
        }
    }

    /** A descriptor of {@code /dev/null}. */
    int nothing() {
        return nothing;
    }

    /** @param descriptors become the process's 0, 1, 2 and so on; it gets no others */
    int spawn(Path program, List<String> command, Path directory, List<String> variables, int... descriptors)
            throws LaunchException {
        Scratch scratch = Scratch.ofThisThread();
        Scratch.Strings strings =
                scratch.strings(List.of(List.of(program.toString(), directory.toString()), command, variables));
        long actions = scratch.address() + Long.BYTES;
        Call.POSIX_SPAWN_FILE_ACTIONS_INIT.with(actions);
        int error = 0;
        for (int i = 0; i < descriptors.length; i++) {
            error |= Call.POSIX_SPAWN_FILE_ACTIONS_ADDDUP2.with(actions, descriptors[i], i);
        }
        error |= Call.POSIX_SPAWN_FILE_ACTIONS_ADDCLOSEFROM_NP.with(actions, descriptors.length)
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
            return spawn(Prelude.SHELL, script, directory, variables, descriptors);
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
}
