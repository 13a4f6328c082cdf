package dev.dunlin.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The options of the commands that run a job in the foreground. */
final class RunOptions {
    @Option(
            names = "--slots",
            paramLabel = "N",
            description = "CPUs to use without a server (default: all of this machine's).")
    @Nullable
    Integer slots;

    @Option(
            names = "--unordered",
            description = "Print each task's output as soon as it ends, not in the tasks' order.")
    boolean unordered;

    @CommandLine.Mixin
    FetchOptions files;
}
