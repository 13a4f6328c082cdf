/** The pool's events for listeners and webhooks. Each reads from the store at its own pace, so none can slow the engine. */
@NullMarked
package dev.dunlin.server.events;

import org.jspecify.annotations.NullMarked;
