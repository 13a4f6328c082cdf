package dev.dunlin.api;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** What a user may do. */
public enum Role {
    /** Everything. */
    ADMIN,
    /** Submit jobs, and see and control their own. */
    USER;

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
