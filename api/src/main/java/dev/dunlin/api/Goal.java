package dev.dunlin.api;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** What an award makes least. Without one, a job is merely placed within its deadline and its budget. */
public enum Goal {
    TIME,
    COST;

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
