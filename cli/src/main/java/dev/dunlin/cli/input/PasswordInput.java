package dev.dunlin.cli.input;

import static dev.dunlin.api.DunlinException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dunlin.protocol.wire.IoErrors;
import java.io.BufferedReader;
import java.io.Console;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Optional;

/** Reads passwords from a prompt, or a line each from standard input. Never from an argument, which anyone can see. */
public final class PasswordInput {
    private final Optional<Console> console =
            Optional.ofNullable(System.console()).filter(Console::isTerminal);
    private final BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, UTF_8));

    public String read(String prompt) {
        try {
            String password = console.isEmpty()
                    ? lines.readLine()
                    : Optional.ofNullable(console.get().readPassword("%s: ", prompt))
                            .map(String::new)
                            .orElse(null);
            if (password == null) {
                throw badInput("No password was given. Type it at the prompt, or send it as a line on standard input.");
            }
            return password;
        } catch (IOException e) {
            throw badInput("Cannot read the password: " + IoErrors.describe(e) + ".");
        }
    }

    /** A typist cannot see a mistake, and so types it twice. */
    public String readNew() {
        String password = read("New password");
        if (console.isPresent() && !password.equals(read("The same again"))) {
            throw badInput("The two passwords differ.");
        }
        return password;
    }
}
