package dev.dunlin.store;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.sqlite.SQLiteConfig;

/** A file, for one server. */
final class Sqlite extends Database {
    private final Path file;

    Sqlite(Path file) {
        this.file = file;
    }

    @Override
    public boolean shared() {
        return false;
    }

    @Override
    Connection connect() throws SQLException {
        SQLiteConfig config = new SQLiteConfig();
        config.setJournalMode(SQLiteConfig.JournalMode.WAL);
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        config.enableFullSync(true); // on macOS, a plain fsync leaves the data in the drive's cache
        config.setBusyTimeout(10_000);
        config.setGetGeneratedKeys(false);
        return config.createConnection("jdbc:sqlite:" + file.toUri());
    }

    @Override
    String begin() {
        return "BEGIN IMMEDIATE";
    }

    @Override
    void lockSchema(Sql sql) {
        // The transaction has the whole file.
    }

    @Override
    String translate(String script) {
        return script;
    }

    @Override
    public String toString() {
        return file.toString();
    }
}
