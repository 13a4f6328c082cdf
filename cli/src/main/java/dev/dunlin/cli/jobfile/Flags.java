package dev.dunlin.cli.jobfile;

import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Options;
import java.util.List;
import java.util.function.Consumer;

/**
 * An object whose picocli options are the keys of a job file. The reader sets its fields as the command line would,
 * and then asks for the result, so an option is declared once for both.
 */
public interface Flags {
    Options options();

    /** @param notes takes what the user should know, though it is no mistake */
    JobSpec toSpec(List<String> words, boolean script, Consumer<String> notes);
}
