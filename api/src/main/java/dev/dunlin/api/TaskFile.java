package dev.dunlin.api;

import static dev.dunlin.api.DunlinException.badInput;

import java.util.regex.Pattern;

/**
 * A file that a task is given or has made.
 *
 * @param name with / between its parts, and at its end if it stands for an empty folder
 * @param hash the SHA-256 of its content
 */
public record TaskFile(String name, String hash, long size, boolean executable) {
    private static final Pattern HASH = Pattern.compile("[0-9a-f]{64}");

    public TaskFile {
        if (name == null || hash == null || !HASH.matcher(hash).matches() || size < 0) {
            throw badInput("A file needs a name, a SHA-256 in lower-case hexadecimal, and a size.");
        }
    }

    public boolean folder() {
        return name.endsWith("/");
    }

    public TaskFile named(String other) {
        return new TaskFile(other, hash, size, executable);
    }
}
