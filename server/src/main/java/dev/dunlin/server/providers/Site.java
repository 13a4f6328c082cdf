package dev.dunlin.server.providers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dunlin.api.Allocation;
import dev.dunlin.api.ProviderSpec;
import dev.dunlin.core.supply.Supply;
import dev.dunlin.protocol.wire.Home;
import dev.dunlin.protocol.wire.Secrets;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One allocation as a provider sees it.
 *
 * @param log takes the output of its commands and of its agent
 */
record Site(String name, @Nullable String host, ProviderSpec spec, Path log) {
    private static final int TAIL_BYTES = 2000;
    private static final int TAIL_LINES = 5;

    static Site of(Supply supply, Allocation allocation, Home home) {
        return new Site(allocation.name(), allocation.host(), supply.spec(), log(supply, allocation.name(), home));
    }

    static Path log(Supply supply, String name, Home home) {
        String logs = supply.spec().logs();
        return (logs == null ? home.folder("providers") : Path.of(logs)).resolve(name + ".log");
    }

    /** Its last lines; empty if there are none. */
    static String tail(Path log) {
        try (RandomAccessFile file = new RandomAccessFile(log.toFile(), "r")) {
            long from = Math.max(0, file.length() - TAIL_BYTES);
            byte[] end = new byte[TAIL_BYTES];
            file.seek(from);
            String text = new String(end, 0, Math.max(0, file.read(end)), UTF_8);
            // A word that is cut in two could be the end of a secret, which would not be known for one.
            List<String> lines = Secrets.hide(from == 0 ? text : text.replaceFirst("^\\w+", ""))
                    .strip()
                    .lines()
                    .toList();
            return String.join("\n", lines.subList(Math.max(0, lines.size() - TAIL_LINES), lines.size()));
        } catch (IOException e) {
            return "";
        }
    }
}
