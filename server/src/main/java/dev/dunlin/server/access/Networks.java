package dev.dunlin.server.access;

import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What stands for a caller who has shown no credential. */
public final class Networks {
    private Networks() {}

    /** Whoever has one IPv6 address has all that share its first half. */
    public static String of(String address) {
        return Stream.of(address.split(":", -1)).limit(4).collect(Collectors.joining(":"));
    }
}
