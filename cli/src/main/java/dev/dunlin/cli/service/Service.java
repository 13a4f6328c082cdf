package dev.dunlin.cli.service;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.protocol.text.Words;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * An agent that the system is to keep running. None of this is secret: its credential is in its home.
 *
 * @param arguments for the launcher
 */
public record Service(
        String agent, Path home, String launcher, List<String> arguments, Map<String, String> environment) {
    public Service {
        environment = new TreeMap<>(environment);
        Stream.of(List.of(home.toString(), launcher), arguments, environment.values())
                .flatMap(texts -> texts.stream())
                .filter(text -> text.chars().anyMatch(Character::isISOControl))
                .findFirst()
                .ifPresent(text -> {
                    throw badInput("'" + Words.plain(text)
                            + "' has a line break or another control character, which a service's file cannot hold.");
                });
    }

    List<String> command() {
        return Stream.concat(Stream.of(launcher), arguments.stream()).toList();
    }

    static String xml(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    }
}
