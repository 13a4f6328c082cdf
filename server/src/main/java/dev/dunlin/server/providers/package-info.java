/** Starts and releases machines as the core decides. */
@NullMarked
package dev.dunlin.server.providers;

import org.jspecify.annotations.NullMarked;
