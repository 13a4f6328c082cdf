package dev.dunlin.protocol.wire;

import static dev.dunlin.api.DunlinException.badInput;

import org.jspecify.annotations.Nullable;

/** The version of frames and binary bodies. Both sides name theirs in a header, before either reads anything else. */
public final class ProtocolVersion {
    public static final String HEADER = "Dunlin-Protocol";

    /** Raise it with any change that the other side of an earlier release would misread. */
    public static final int CURRENT = 1;

    private ProtocolVersion() {}

    /** @param named null for a caller of the JSON API, which needs no version */
    public static void checkCaller(@Nullable String named) {
        if (named != null) {
            check("The server", CURRENT, parse(named));
        }
    }

    /** @param named null if something else has answered, such as a gateway */
    static void checkServer(Endpoint server, @Nullable String named) {
        if (named != null) {
            check("The server at " + server, parse(named), CURRENT);
        }
    }

    private static int parse(String named) {
        if (!named.matches("\\d{1,9}")) {
            throw badInput("The header " + HEADER + " must be a whole number.");
        }
        return Integer.parseInt(named);
    }

    private static void check(String server, int ofServer, int ofCaller) {
        if (ofServer != ofCaller) {
            throw badInput(server + " speaks version " + ofServer + " of Dunlin's protocol, and this program version "
                    + ofCaller + ". Upgrade Dunlin " + (ofServer < ofCaller ? "on the server." : "here."));
        }
    }
}
