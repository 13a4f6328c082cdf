package dev.dunlin.api;

import java.util.List;

/**
 * What became of a job's files. The names are relative to the folder that they were fetched into.
 *
 * @param written those that were written, with {@code bytes} in all
 * @param present those that were there already, with the same content
 * @param blocked those that were left out, because something else has their name
 */
public record Fetched(List<String> written, long bytes, List<String> present, List<String> blocked) {
    public static final Fetched NOTHING = new Fetched(List.of(), 0, List.of(), List.of());
}
