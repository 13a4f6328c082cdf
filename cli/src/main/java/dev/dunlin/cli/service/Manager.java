package dev.dunlin.cli.service;

import java.nio.file.Path;
import java.util.List;

/** One system's way to run services. It only says what to write and to run; {@link Installer} does it. */
public interface Manager {
    /** @param mayFail true where a failure means that there was nothing to do */
    record Step(List<String> command, boolean mayFail) {
        static Step must(String... command) {
            return new Step(List.of(command), false);
        }

        static Step may(String... command) {
            return new Step(List.of(command), true);
        }
    }

    /** Where the system looks for its files. */
    Path folder();

    /** The first is the one that the system reads. */
    List<String> fileNames(String agent);

    /** In the order of {@link #fileNames}. */
    List<byte[]> contents(Service service, Path folder);

    /** Once the files are written. It replaces a service that runs already. */
    List<Step> enable(String agent, Path file);

    /** Before the files are removed. */
    List<Step> disable(String agent);

    /** When it runs, and where its log is. */
    String advice(Service service);
}
