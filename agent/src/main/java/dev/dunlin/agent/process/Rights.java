package dev.dunlin.agent.process;

import dev.dunlin.agent.process.Libc.Call;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Lets one thread of a root agent see files as an account does. Only the identity for files changes: with the account's
 * real uid, the thread could be signalled by its tasks.
 */
final class Rights {
    private static final ScopedValue<Account> BORROWED = ScopedValue.newInstance();

    /** The C library's own call would change all threads. */
    private static final int SETGROUPS = "amd64".equals(System.getProperty("os.arch")) ? 116 : 159;

    private static final int AT_FDCWD = -100;
    private static final int AT_EACCESS = 0x200;
    private static final int X_OK = 1;

    interface Look<E extends Exception> {
        void run() throws E;
    }

    private Rights() {}

    /** @param account null for the agent's own rights */
    static <E extends Exception> void as(@Nullable Account account, Look<E> look) throws E {
        if (account == null) {
            look.run();
            return;
        }
        try (Arena arena = Arena.ofConfined()) {
            int count = Call.GETGROUPS.with(0, 0);
            MemorySegment groups = arena.allocate(Integer.BYTES * (count + 1L), Integer.BYTES);
            Call.GETGROUPS.with(count, groups.address());
            Call.SYSCALL.with(SETGROUPS, 0, 0);
            int gid = Call.SETFSGID.with(account.gid());
            int uid = Call.SETFSUID.with(account.uid());
            try {
                ScopedValue.where(BORROWED, account).call(() -> {
                    look.run();
                    return account;
                });
            } finally {
                Call.SETFSUID.with(uid);
                Call.SETFSGID.with(gid);
                Call.SYSCALL.with(SETGROUPS, count, groups.address());
            }
        }
    }

    /** Java's own test asks for the real uid. */
    static boolean mayExecute(Path file) {
        if (!BORROWED.isBound()) {
            return file.toFile().canExecute();
        }
        try (Arena arena = Arena.ofConfined()) {
            return Call.FACCESSAT.with(
                            AT_FDCWD, arena.allocateFrom(file.toString()).address(), X_OK, AT_EACCESS, 0, 0)
                    == 0;
        }
    }

    /** For messages: by whom something cannot be done, if that is not the agent. */
    static String byWhom() {
        return BORROWED.isBound()
                ? " by the account of " + BORROWED.get().login() + " (uid "
                        + BORROWED.get().uid() + ")"
                : "";
    }
}
