package dev.dunlin.agent.process;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The programs that run before a task's own, in the same process, to do what {@code posix_spawn} cannot: a shell joins
 * the cgroup, {@code setpriv} drops to the account, and {@code env} enters the directory and finds the program.
 *
 * <p>The first two may run as root, and must not see a variable such as {@code LD_PRELOAD} that the task chose. Nor may
 * variables become arguments, which anyone can read. So each travels under a harmless name until {@code env} unpacks it.
 *
 * @param variables as {@code NAME=VALUE}
 */
record Prelude(List<String> command, List<String> variables) {
    static final Path SHELL = Path.of("/bin/sh");

    /** @param variables the first must not look like an option */
    static Prelude before(
            List<String> command,
            Path directory,
            List<String> variables,
            @Nullable Account account,
            @Nullable Path cgroupDoor) {
        String script = (cgroupDoor == null ? "" : "echo 0 >\"$0\" && ") + (account == null ? "" : "umask 077 && ")
                + "exec \"$@\"";
        List<String> words = new ArrayList<>(
                List.of(SHELL.toString(), "-c", script, cgroupDoor == null ? "sh" : cgroupDoor.toString()));
        if (account != null) {
            words.addAll(List.of(
                    "setpriv",
                    "--reuid=" + account.uid(),
                    "--regid=" + account.gid(),
                    "--clear-groups",
                    "--no-new-privs",
                    "--"));
        }
        List<String> packed = new ArrayList<>(List.of("PATH=/usr/bin:/bin:/usr/sbin:/sbin"));
        StringBuilder unpack = new StringBuilder();
        for (String variable : variables) {
            unpack.append(" ${V").append(packed.size()).append('}');
            packed.add("V" + packed.size() + "=" + variable);
        }
        words.addAll(List.of("env", "-i", "-C", directory.toString(), "-S", unpack.toString()));
        if (command.getFirst().contains("=")) { // which env would take for one more variable
            words.addAll(List.of(SHELL.toString(), "-c", "exec \"$@\"", "sh"));
        }
        words.addAll(command);
        return new Prelude(words, packed);
    }

    /** Whether this machine has the programs, and lets the agent change to the account. */
    static boolean works(@Nullable Account account) {
        Prelude trial = before(
                List.of(SHELL.toString(), "-c", "[ \"$A\" = 'b c' ]"), Path.of("/"), List.of("A=b c"), account, null);
        ProcessBuilder builder = new ProcessBuilder(trial.command()).redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.environment().clear();
        trial.variables().stream()
                .map(variable -> variable.split("=", 2))
                .forEach(pair -> builder.environment().put(pair[0], pair[1]));
        try {
            return builder.start().onExit().join().exitValue() == 0;
        } catch (IOException e) {
            return false;
        }
    }
}
