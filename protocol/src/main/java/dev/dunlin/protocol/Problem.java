package dev.dunlin.protocol;

import dev.dunlin.api.DunlinException;

/** A {@link DunlinException} as it travels; also the body of every HTTP error. */
public record Problem(DunlinException.Code code, String message) {
    public static Problem of(DunlinException exception) {
        return new Problem(exception.code(), String.valueOf(exception.getMessage()));
    }

    public DunlinException toException() {
        return new DunlinException(code, message);
    }
}
