package dev.dunlin.agent.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds a program as a shell would, and explains why one cannot start. */
public final class Programs {
    private Programs() {}

    /** Searches the task's {@code PATH}, not the agent's. */
    static Path find(String program, Path directory, Map<String, String> environment) throws LaunchException {
        try {
            if (program.contains("/")) {
                return directory.resolve(program);
            }
            String searchPath = environment.getOrDefault("PATH", "");
            for (String folder : searchPath.split(File.pathSeparator, -1)) {
                Path candidate = directory.resolve(folder).resolve(program);
                if (Rights.mayExecute(candidate) && candidate.toFile().isFile()) {
                    return candidate;
                }
            }
            checkDirectory(directory);
            String hint = Files.isRegularFile(directory.resolve(program))
                    ? "; for the file in " + directory + ", write ./" + program
                    : program.contains(" ") ? "; to run a shell script, add --shell" : "";
            throw new LaunchException("no program '" + program + "' is in the PATH " + searchPath + hint);
        } catch (InvalidPathException e) {
            throw new LaunchException("'" + program + "' is not a path: " + e.getReason());
        }
    }

    /** The system's own word is often misleading: a script with the wrong line ends gets "no such file". */
    static LaunchException explain(Path program, Path directory, String systemMessage) throws LaunchException {
        check(program, directory);
        return new LaunchException("cannot start " + program.normalize() + ": " + systemMessage);
    }

    /** Throws for each reason against a start that can be seen beforehand. */
    static void check(Path program, Path directory) throws LaunchException {
        checkDirectory(directory);
        Path shown = program.normalize();
        if (!program.toFile().exists()) {
            throw new LaunchException("the program " + shown + whyUnseen(program, "reached"));
        }
        if (Files.isDirectory(program)) {
            throw new LaunchException(shown + " is a directory, not a program");
        }
        if (!Rights.mayExecute(program)) {
            throw new LaunchException(shown + " is not executable" + Rights.byWhom() + "; run chmod +x on it");
        }
        checkLineEnds(program);
        String line = firstLine(program);
        String interpreter = line.startsWith("#!") ? line.substring(2).strip().split("\\s", -1)[0] : "";
        if (interpreter.startsWith("/") && !new File(interpreter).exists()) {
            throw new LaunchException("the script " + shown + " needs " + interpreter + ", which does not exist");
        }
    }

    /** What lies behind a closed folder may well exist. */
    private static String whyUnseen(Path path, String verb) {
        Path seen = path.getParent();
        while (seen != null && !seen.toFile().exists()) {
            seen = seen.getParent();
        }
        return seen != null && Files.isDirectory(seen) && !Rights.mayExecute(seen)
                ? " may not be " + verb + Rights.byWhom() + ", because " + seen + " is closed to it"
                : " does not exist";
    }

    /** With {@code #!/usr/bin/env}, a script with the wrong line ends does start, and it is env that then fails. */
    public static void checkLineEnds(
            String program, Path directory, Map<String, String> environment, @Nullable Account account)
            throws LaunchException {
        Rights.as(account, () -> checkLineEnds(find(program, directory, environment)));
    }

    private static void checkLineEnds(Path program) throws LaunchException {
        String line = firstLine(program);
        if (line.startsWith("#!") && line.endsWith("\r")) {
            throw new LaunchException(
                    "the script " + program.normalize() + " has Windows (CRLF) line ends; convert it with dos2unix");
        }
    }

    /** Whether the file is text, which a shell would run as a script even without a {@code #!} line. */
    static boolean isText(Path program) {
        return firstLine(program).indexOf('\0') < 0;
    }

    private static void checkDirectory(Path directory) throws LaunchException {
        if (!Files.isDirectory(directory)) {
            throw new LaunchException("the directory " + directory + whyUnseen(directory, "entered"));
        }
        if (!Rights.mayExecute(directory)) {
            throw new LaunchException("the directory " + directory + " may not be entered" + Rights.byWhom());
        }
    }

    private static String firstLine(Path program) {
        if (!Files.isRegularFile(program)) {
            return ""; // opening a pipe could block for ever
        }
        try (InputStream file = Files.newInputStream(program)) {
            return new String(file.readNBytes(256), UTF_8).split("\n", -1)[0];
        } catch (IOException e) {
            return "";
        }
    }
}
