package dev.dunlin.api;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A request that Dunlin refused or could not carry out. The message says what to do about it. */
public class DunlinException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The kind of refusal. Programs can rely on it; messages may change. */
    public enum Code {
        BAD_INPUT,
        TOO_LARGE,
        NOT_FOUND,
        NOT_ALLOWED,
        /** An administrator has closed the pool to new work. */
        CLOSED,
        /** The pool cannot promise the deadline. A {@link Quote} tells which it could. */
        REFUSED,
        /** The caller asks too much at once. The same request will do later. */
        BUSY,
        /** No server answers, or it cannot store anything for now. */
        UNAVAILABLE,
        /** The store has no room. Trying again helps only once room has been made. */
        FULL,
        /** A fault in Dunlin itself. */
        INTERNAL;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private final Code code;

    public DunlinException(Code code, String message) {
        this(code, message, null);
    }

    public DunlinException(Code code, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
    }

    public static DunlinException badInput(String message) {
        return new DunlinException(Code.BAD_INPUT, message);
    }

    public static DunlinException notFound(String message) {
        return new DunlinException(Code.NOT_FOUND, message);
    }

    public static DunlinException notAllowed(String message) {
        return new DunlinException(Code.NOT_ALLOWED, message);
    }

    public Code code() {
        return code;
    }
}
