package dev.dunlin.store;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;

/** Where a store lives. All that differs between SQLite and PostgreSQL is behind this. */
public abstract sealed class Database permits Sqlite, Postgres {
    public static Database sqlite(Path file) {
        return new Sqlite(file);
    }

    /** @param url a JDBC URL. The password may be in it, in {@code PGPASSWORD} or in {@code ~/.pgpass}. */
    public static Database postgres(String url) {
        return new Postgres(url);
    }

    /** Whether several servers can use it. */
    public abstract boolean shared();

    abstract Connection connect() throws SQLException;

    /** Starts a transaction that will write. */
    abstract String begin();

    /** Keeps two servers that start together from both migrating. */
    abstract void lockSchema(Sql sql);

    /** Migrations are written for SQLite. */
    abstract String translate(String script);

    /** Says where it is, without any secret. */
    @Override
    public abstract String toString();
}
