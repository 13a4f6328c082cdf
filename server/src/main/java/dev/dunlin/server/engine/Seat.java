package dev.dunlin.server.engine;

import dev.dunlin.store.Database;
import dev.dunlin.store.Store;

/** Whether this server is the one that may act. Without a shared database it always is. */
public interface Seat {
    /** Opens the store for writing. A server that stands by refuses, as unavailable. */
    Store openStore();

    /** Throws unless no other server can have taken over from the one that opened this store. */
    void confirm(Store store);

    /** Returns once the round may be told. Even one that wrote nothing would tell agents that their leases run on. */
    default void commit(Store store) {
        store.commit();
        confirm(store);
    }

    /** See {@link Database#reserveRoom}. */
    default boolean reserveRoom() {
        return true;
    }

    default void releaseRoom() {}

    static Seat alone(Database database) {
        return new Seat() {
            @Override
            public boolean reserveRoom() {
                return database.reserveRoom();
            }

            @Override
            public void releaseRoom() {
                database.releaseRoom();
            }

            @Override
            public Store openStore() {
                return new Store(database, 0);
            }

            @Override
            public void confirm(Store store) {}
        };
    }
}
