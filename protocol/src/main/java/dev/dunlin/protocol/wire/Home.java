package dev.dunlin.protocol.wire;

import static dev.dunlin.api.DunlinException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.DunlinException;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The folder that holds all state, and through which agents and clients find the server. */
public record Home(Path path) {
    private static final String EMBEDDED = "embedded";

    public static Home fromEnvironment() {
        String configured = variable("DUNLIN_HOME");
        String userHome = requireNonNullElse(variable("HOME"), System.getProperty("user.home"));
        return new Home((configured == null ? Path.of(userHome, ".dunlin") : Path.of(configured)).toAbsolutePath());
    }

    private static @Nullable String variable(String name) {
        String value = System.getenv(name);
        return value == null || value.isBlank() ? null : value;
    }

    /** The servers that {@code DUNLIN_SERVER} names, if it is set, and those that they have named before. */
    public Optional<Endpoint> configuredServer() {
        return Optional.ofNullable(variable("DUNLIN_SERVER")).map(addresses -> {
            Endpoint named = Endpoint.parse(addresses, token(), false);
            Path memory = path.resolve("servers")
                    .resolve(URLEncoder.encode(named.address().getAuthority(), UTF_8));
            List<URI> known = read(memory).map(named::adopt).orElse(List.of());
            return new Endpoint(
                            named.address(),
                            List.of(),
                            named.token(),
                            false,
                            learned -> remember(memory, known, learned))
                    .at(
                            named.address(),
                            Stream.concat(named.others().stream(), known.stream())
                                    .toList());
        });
    }

    private void remember(Path memory, List<URI> known, List<URI> learned) {
        try {
            if (!learned.equals(known)) {
                folder("servers");
                write(memory, Endpoint.format(learned));
            }
        } catch (IOException | DunlinException e) {
            // A client needs no home that it can write to. It then knows the other servers only while it runs.
        }
    }

    /** The server that last announced itself here and has not shut down cleanly. */
    public Optional<Endpoint> announcedServer() {
        return read(addressFile()).map(text -> {
            String[] words = text.split("\\s+", -1);
            return Endpoint.parse(words[0], token(), words.length > 1 && words[1].equals(EMBEDDED));
        });
    }

    /** The server that stays up for others to use, as opposed to one inside a {@code dunlin run}. */
    public Endpoint server() {
        return configuredServer()
                .or(() -> announcedServer().filter(endpoint -> !endpoint.embedded()))
                .orElseThrow(() -> new DunlinException(
                        DunlinException.Code.UNAVAILABLE,
                        "No server is running in " + path + ". Start one with 'dunlin server', or set DUNLIN_SERVER."));
    }

    private String token() {
        return Optional.ofNullable(variable("DUNLIN_TOKEN"))
                .map(String::strip)
                .or(() -> read(tokenFile()))
                .orElseThrow(() -> new DunlinException(
                        DunlinException.Code.NOT_ALLOWED,
                        "No token. Set DUNLIN_TOKEN to the content of the file 'token' in the server's DUNLIN_HOME."));
    }

    /** Returns the owner's token, and makes one the first time. */
    public String ownerToken() throws IOException {
        Optional<String> token = read(tokenFile());
        if (token.isPresent()) {
            return token.get();
        }
        byte[] secret = new byte[24];
        new SecureRandom().nextBytes(secret);
        String fresh = HexFormat.of().formatHex(secret);
        write(tokenFile(), fresh);
        return fresh;
    }

    public void announce(Endpoint endpoint) throws IOException {
        write(addressFile(), Endpoint.format(endpoint.addresses()) + (endpoint.embedded() ? " " + EMBEDDED : ""));
    }

    public void withdraw() throws IOException {
        Files.deleteIfExists(addressFile());
    }

    public Path addressFile() {
        return path.resolve("address");
    }

    private Path tokenFile() {
        return path.resolve("token");
    }

    /** Returns a folder inside the home that only its owner can enter, and makes it if needed. */
    public Path folder(String name) {
        try {
            if (path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
                return Files.createDirectories(
                        path.resolve(name),
                        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            }
            return Files.createDirectories(path.resolve(name));
        } catch (IOException e) {
            throw badInput("Cannot use " + path + " as DUNLIN_HOME: " + IoErrors.describe(e) + ".");
        }
    }

    private static Optional<String> read(Path file) {
        try {
            return Files.exists(file)
                    ? Optional.of(Files.readString(file).strip()).filter(text -> !text.isEmpty())
                    : Optional.empty();
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw new DunlinException(
                    DunlinException.Code.NOT_ALLOWED, "Cannot read " + file + ": " + IoErrors.describe(e) + ".");
        }
    }

    /** Readers see the old line or the new one, never a part. A temporary file is readable by its owner alone. */
    private void write(Path file, String line) throws IOException {
        Path draft = Files.createTempFile(path, ".draft", null);
        Files.writeString(draft, line + "\n");
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }
}
