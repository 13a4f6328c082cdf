package dev.dunlin.store;

import dev.dunlin.api.Lending;
import dev.dunlin.protocol.wire.Endpoint;
import java.net.URI;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pool's part in a federation, as its administrators have set it.
 *
 * @param name empty until it is given one
 * @param key from which its secrets for parents are made
 */
public record Affiliation(
        String name,
        String key,
        @Nullable Parent parent,
        @Nullable Parent fallback,
        Lending lending) {
    public static final Affiliation NONE = new Affiliation("", "", null, null, Lending.NONE);

    /** @param addresses of its servers, with commas between them */
    public record Parent(String name, String addresses, String secret) {
        /** The one that an administrator gave, which stays first. */
        public URI givenAddress() {
            return Endpoint.parse(addresses, secret, false).address();
        }

        @Override
        public String toString() {
            return name;
        }
    }

    public List<Parent> parents() {
        return Stream.of(parent, fallback).filter(Objects::nonNull).toList();
    }

    public Affiliation named(String next) {
        return new Affiliation(next, key, parent, fallback, lending);
    }

    public Affiliation keyed(String next) {
        return new Affiliation(name, next, parent, fallback, lending);
    }

    public Affiliation under(@Nullable Parent first, @Nullable Parent second) {
        return new Affiliation(name, key, first, second, lending);
    }

    public Affiliation with(Lending terms) {
        return new Affiliation(name, key, parent, fallback, terms);
    }

    @Override
    public String toString() {
        return name;
    }
}
