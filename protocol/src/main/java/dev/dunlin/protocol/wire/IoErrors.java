package dev.dunlin.protocol.wire;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;

/** Puts I/O failures into words. Several of the JDK's exceptions carry only a path, or no message at all. */
public final class IoErrors {
    private IoErrors() {}

    public static String describe(Throwable failure) {
        if (failure instanceof NoSuchFileException) {
            return "no such file or directory";
        }
        if (failure instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (failure instanceof FileAlreadyExistsException) {
            return failure.getMessage() + " is not a directory";
        }
        if (failure instanceof ConnectException) {
            return "connection refused";
        }
        if (failure instanceof UnknownHostException) {
            return "unknown host";
        }
        return requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName());
    }

    /** The JDK says so only in the system's own words. */
    public static boolean isFull(IOException failure) {
        return describe(failure).matches("(?is).*(no space left|not enough space|quota exceeded|file too large).*");
    }
}
