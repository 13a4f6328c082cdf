package dev.dunlin.store;

import static dev.dunlin.api.DunlinException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** Brings a database up to this version's format. To change the format, add a script and raise {@link #FORMAT}. */
final class Migrations {
    static final int FORMAT = 1;

    private Migrations() {}

    /** All or nothing. After a failure the caller closes the connection. */
    static void apply(Sql sql, Database database) {
        sql.execute(database.begin());
        database.lockSchema(sql);
        sql.script("CREATE TABLE IF NOT EXISTS migrations (format INTEGER PRIMARY KEY)");
        long stored = sql.number("SELECT MAX(format) FROM migrations");
        if (stored > FORMAT) {
            throw badInput("The store has format " + stored + ", and this version of Dunlin reads up to " + FORMAT
                    + ". Upgrade Dunlin; the store was not changed.");
        }
        for (long format = stored + 1; format <= FORMAT; format++) {
            sql.script(database.translate(script(format)));
            sql.execute("INSERT INTO migrations (format) VALUES (?)", format);
        }
        sql.execute("COMMIT");
    }

    private static String script(long format) {
        try (InputStream script = Migrations.class.getResourceAsStream("migration-" + format + ".sql")) {
            return new String(requireNonNull(script).readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
