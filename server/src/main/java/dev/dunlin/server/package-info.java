/** Runs the core against the store, and connects it to agents and clients. Start at {@link dev.dunlin.server.Server}. */
@NullMarked
package dev.dunlin.server;

import org.jspecify.annotations.NullMarked;
