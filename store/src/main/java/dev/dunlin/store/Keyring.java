package dev.dunlin.store;

import java.util.function.Function;

/**
 * The accounts, for any thread and beside the engine: a stranger's guesses must not take its turn, and a server that
 * stands by has none.
 */
public final class Keyring implements AutoCloseable {
    private final Connections connections;

    public Keyring(Database database) {
        connections = new Connections(database);
    }

    /** Sees what is committed. Each write is committed by itself, and no fence guards it. */
    public <T> T use(Function<Accounts, T> work) {
        return connections.use(sql -> work.apply(new Accounts(sql, sql::execute)));
    }

    @Override
    public void close() {
        connections.close();
    }
}
