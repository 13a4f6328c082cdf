package dev.dunlin.api;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A function that runs on agents. What it captures, takes and returns must be serialisable. */
@FunctionalInterface
public interface RemoteFunction<T extends @Nullable Object, R extends @Nullable Object> extends Serializable {
    R apply(T input) throws Exception;
}
