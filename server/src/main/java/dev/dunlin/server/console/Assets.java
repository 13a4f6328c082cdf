package dev.dunlin.server.console;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.DunlinException;
import dev.dunlin.protocol.wire.Blobs;
import io.javalin.http.Context;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;

/** The console's scripts and styles, read when they are first wanted. */
final class Assets {
    /** @param version changes with its bytes, so browsers may keep it for good */
    private record Asset(String type, byte[] bytes, String version) {}

    private static final Map<String, Asset> LOADED = new ConcurrentHashMap<>();

    private Assets() {}

    static String address(String name) {
        return Address.HOME + "/assets/" + name + "?v=" + asset(name).version();
    }

    static void serve(Context context) {
        Asset asset = asset(context.pathParam("name"));
        if (asset.version().equals(context.queryParam("v"))) {
            context.header("Cache-Control", "max-age=31536000, immutable");
        }
        context.contentType(asset.type()).result(asset.bytes());
    }

    private static Asset asset(String name) {
        return LOADED.computeIfAbsent(name, Assets::load);
    }

    private static Asset load(String name) {
        try (InputStream source = open(
                switch (name) {
                    case "console.css", "console.js", "icon.svg" -> name;
                    case "htmx.js" -> inWebJar("htmx.org", "htmx.min.js");
                    case "uplot.js" -> inWebJar("uplot", "uPlot.iife.min.js");
                    case "uplot.css" -> inWebJar("uplot", "uPlot.min.css");
                    default -> throw DunlinException.notFound("The console has no such file.");
                })) {
            byte[] bytes = source.readAllBytes();
            String type =
                    name.endsWith(".css") ? "text/css" : name.endsWith(".js") ? "text/javascript" : "image/svg+xml";
            return new Asset(
                    type + "; charset=utf-8",
                    bytes,
                    Blobs.hash(new ByteArrayInputStream(bytes)).substring(0, 12));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String inWebJar(String library, String file) throws IOException {
        try (InputStream description = open("/META-INF/maven/org.webjars.npm/" + library + "/pom.properties")) {
            Properties jar = new Properties();
            jar.load(description);
            return "/META-INF/resources/webjars/" + library + "/" + jar.getProperty("version") + "/dist/" + file;
        }
    }

    private static InputStream open(String resource) {
        return requireNonNull(Assets.class.getResourceAsStream(resource), resource);
    }
}
