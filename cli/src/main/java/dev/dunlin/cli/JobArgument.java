package dev.dunlin.cli;

import picocli.CommandLine;
import picocli.CommandLine.Parameters;

/** The job that a command is about. */
final class JobArgument {
    @Parameters(index = "0", paramLabel = "JOB", converter = Id.class, description = "The job's id.")
    long id;

    static final class Id implements CommandLine.ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            if (!text.matches("\\d{1,18}")) {
                throw new CommandLine.TypeConversionException(
                        "'" + text + "' is not a job's id; 'dunlin jobs' lists them.");
            }
            return Long.parseLong(text);
        }
    }
}
