package dev.dunlin.store;

import static dev.dunlin.api.DunlinException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Brings a database up to this version's format. To change the format, add a script and raise {@link #FORMAT}. */
final class Migrations {
    static final int FORMAT = 1;
    static final String STORED_FORMAT = "SELECT MAX(format) FROM migrations";

    private static final Pattern TABLE = Pattern.compile("(?m)^CREATE TABLE (\\w+)");

    private Migrations() {}

    /** All or nothing. After a failure the caller closes the connection. */
    static void apply(Sql sql, Database database) {
        sql.execute(database.begin());
        database.lockSchema(sql);
        upgrade(sql, database, FORMAT);
        sql.execute("COMMIT");
    }

    /** Within the caller's transaction. */
    static void upgrade(Sql sql, Database database, int wanted) {
        int stored = storedFormat(sql, database);
        if (stored == 0) {
            sql.script("CREATE TABLE IF NOT EXISTS migrations (format INTEGER PRIMARY KEY)");
        }
        for (int format = stored + 1; format <= wanted; format++) {
            sql.script(database.translate(script(format)));
            sql.execute("INSERT INTO migrations (format) VALUES (?)", format);
        }
    }

    /** 0 for a database that holds no store. A newer format is refused. */
    static int storedFormat(Sql sql, Database database) {
        int stored = database.hasTable(sql, "migrations") ? (int) sql.number(STORED_FORMAT) : 0;
        checkReadable(stored);
        return stored;
    }

    static void checkReadable(int stored) {
        if (stored > FORMAT) {
            throw badInput("The store has format " + stored + ", and this version of Dunlin reads up to " + FORMAT
                    + ". Upgrade Dunlin; the store was not changed.");
        }
    }

    /** In the order of their making. They come from the scripts, because a database may also hold others' tables. */
    static List<String> tables(int format) {
        return IntStream.rangeClosed(1, format)
                .boxed()
                .flatMap(each -> TABLE.matcher(script(each)).results())
                .map(table -> table.group(1))
                .toList();
    }

    private static String script(long format) {
        try (InputStream script = Migrations.class.getResourceAsStream("migration-" + format + ".sql")) {
            return new String(requireNonNull(script).readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
