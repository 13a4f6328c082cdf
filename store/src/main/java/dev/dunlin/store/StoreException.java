package dev.dunlin.store;

import java.sql.SQLException;

/** The database failed. Whatever was not committed is gone, so memory must be rebuilt from the store. */
public final class StoreException extends RuntimeException {
    private static final long serialVersionUID = 1;

    StoreException(SQLException cause) {
        super(cause.getMessage(), cause);
    }

    StoreException(String message) {
        super(message);
    }
}
