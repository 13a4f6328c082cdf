package dev.dunlin.api;

import java.io.Serializable;

/** Like {@link RemoteCallable}, for code that returns nothing. */
@FunctionalInterface
public interface RemoteRunnable extends Runnable, Serializable {}
