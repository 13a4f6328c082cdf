package dev.dunlin.agent.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;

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
                File candidate = directory.resolve(folder).resolve(program).toFile();
                if (candidate.canExecute() && candidate.isFile()) {
                    return candidate.toPath();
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
        checkDirectory(directory);
        Path shown = program.normalize();
        if (!Files.exists(program)) {
            return new LaunchException("the program " + shown + " does not exist");
        }
        if (Files.isDirectory(program)) {
            return new LaunchException(shown + " is a directory, not a program");
        }
        if (!Files.isExecutable(program)) {
            return new LaunchException(shown + " is not executable; run chmod +x on it");
        }
        checkLineEnds(program);
        String line = firstLine(program);
        String interpreter = line.startsWith("#!") ? line.substring(2).strip().split("\\s", -1)[0] : "";
        if (interpreter.startsWith("/") && !new File(interpreter).exists()) {
            return new LaunchException("the script " + shown + " needs " + interpreter + ", which does not exist");
        }
        return new LaunchException("cannot start " + shown + ": " + systemMessage);
    }

    /** With {@code #!/usr/bin/env}, a script with the wrong line ends does start, and it is env that then fails. */
    public static void checkLineEnds(String program, Path directory, Map<String, String> environment)
            throws LaunchException {
        checkLineEnds(find(program, directory, environment));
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
            throw new LaunchException("the directory " + directory + " does not exist");
        }
        if (!Files.isExecutable(directory)) {
            throw new LaunchException("the directory " + directory + " may not be entered");
        }
    }

    private static String firstLine(Path program) {
        try (InputStream file = Files.newInputStream(program)) {
            return new String(file.readNBytes(256), UTF_8).split("\n", -1)[0];
        } catch (IOException e) {
            return "";
        }
    }
}
