package dev.dunlin.agent.process;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Locale;
import java.util.stream.Stream;

/** The C library's calls that {@link LinuxLauncher} needs, with the constants of 64-bit Linux. */
@SuppressWarnings("restricted")
final class Libc {
    static final int SIGKILL = 9;
    static final int SIGTERM = 15;
    static final int SIGCONT = 18;
    static final int SIGSTOP = 19;
    static final int O_CLOEXEC = 0x80000;
    static final int O_RDWR = 2;
    static final int F_DUPFD_CLOEXEC = 1030;
    static final int WNOHANG = 1;
    static final short POLLIN = 1;

    private static final Linker LINKER = Linker.nativeLinker();

    /**
     * Every call takes and returns plain integers, which is all that the processor sees of a pointer. They can then
     * share one signature, and the JVM builds one stub at start-up instead of a dozen.
     */
    private static final MethodHandle CALL = LINKER.downcallHandle(
            FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

    @SuppressWarnings("ImmutableEnumChecker") // an address never changes
    enum Call {
        CLOCK_GETTIME,
        CLOSE,
        FACCESSAT,
        FCNTL,
        GETEUID,
        GETGRGID_R,
        GETGROUPS,
        GETPWNAM_R,
        GETPWUID_R,
        GETSID,
        KILL,
        MEMFD_CREATE,
        OPEN,
        PIPE2,
        POLL,
        POSIX_SPAWN,
        POSIX_SPAWN_FILE_ACTIONS_ADDCHDIR_NP,
        POSIX_SPAWN_FILE_ACTIONS_ADDCLOSEFROM_NP,
        POSIX_SPAWN_FILE_ACTIONS_ADDDUP2,
        POSIX_SPAWN_FILE_ACTIONS_DESTROY,
        POSIX_SPAWN_FILE_ACTIONS_INIT,
        POSIX_SPAWNATTR_INIT,
        POSIX_SPAWNATTR_SETFLAGS,
        POSIX_SPAWNATTR_SETSIGDEFAULT,
        POSIX_SPAWNATTR_SETSIGMASK,
        PRCTL,
        READ,
        SETFSGID,
        SETFSUID,
        SETPRIORITY,
        SIGFILLSET,
        SYSCALL,
        TIMERFD_CREATE,
        TIMERFD_SETTIME,
        WAIT4;

        private final MemorySegment address =
                LINKER.defaultLookup().find(name().toLowerCase(Locale.ROOT)).orElse(MemorySegment.NULL);

        int with(long a) {
            return with(a, 0, 0, 0, 0, 0);
        }

        int with(long a, long b) {
            return with(a, b, 0, 0, 0, 0);
        }

        int with(long a, long b, long c) {
            return with(a, b, c, 0, 0, 0);
        }

        int with(long a, long b, long c, long d, long e, long f) {
            try {
                return (int) CALL.invokeExact(address, a, b, c, d, e, f);
            } catch (Throwable impossible) {
                throw new IllegalStateException("calling " + this + " failed", impossible);
            }
        }
    }

    private Libc() {}

    /** The newest of the calls came with glibc 2.34. */
    static boolean complete() {
        return Stream.of(Call.values()).allMatch(call -> call.address.address() != 0);
    }

    /** A descriptor that becomes readable when the process ends; negative before Linux 5.3. */
    static int pidfdOpen(int pid) {
        return Call.SYSCALL.with(434, pid, 0);
    }

    /** Makes orphans among this process's descendants its own children, instead of init's. */
    static void becomeSubreaper() {
        Call.PRCTL.with(36, 1);
    }
}
