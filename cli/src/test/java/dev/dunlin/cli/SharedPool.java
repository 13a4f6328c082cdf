package dev.dunlin.cli;

import dev.dunlin.api.Options;
import dev.dunlin.client.Dunlin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A server, an agent with two CPUs and a connection, for all tests of a class: shipping the class path takes a while. */
final class SharedPool implements BeforeAllCallback, AfterAllCallback {
    private final Sandbox sandbox = new Sandbox();
    private Dunlin dunlin;

    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
        sandbox.beforeEach(context);
        sandbox.server();
        sandbox.agent("a", Sandbox.serving(List.of("builds", "ruled"), "--cpus", "2"));
        dunlin = sandbox.connect();
    }

    @Override
    public void afterAll(ExtensionContext context) throws IOException {
        try {
            if (dunlin != null) {
                dunlin.close();
            }
        } finally {
            sandbox.afterEach(context);
        }
    }

    Sandbox sandbox() {
        return sandbox;
    }

    Dunlin dunlin() {
        return dunlin;
    }

    Dunlin with(Options.Builder options) {
        return dunlin.with(options.build());
    }

    Journal journal() throws IOException {
        Path file = Files.createTempFile(sandbox.work(), "journal", null);
        return new Journal(file.toString());
    }
}
