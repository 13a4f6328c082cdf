package dev.dunlin.store;

import java.util.Optional;
import java.util.function.Supplier;

/** What the servers of a pool make once and then share. It is usable before any of them is the active one. */
public final class SharedSecrets {
    private SharedSecrets() {}

    /** Of servers that make one at the same time, all get that of the first to store it. */
    public static byte[] obtain(Database database, String name, Supplier<byte[]> maker) {
        try (Sql sql = new Sql(database)) {
            Migrations.apply(sql, database);
            return find(sql, name).orElseGet(() -> {
                sql.execute(
                        "INSERT INTO settings (name, packed) VALUES (?, ?) ON CONFLICT (name) DO NOTHING",
                        name,
                        maker.get());
                return find(sql, name).orElseThrow();
            });
        }
    }

    private static Optional<byte[]> find(Sql sql, String name) {
        return sql.first("SELECT packed FROM settings WHERE name = ?", row -> row.getBytes(1), name);
    }
}
