/** Offers a machine to a pool and runs attempts on it. Start at {@link dev.dunlin.agent.Agent}. */
@NullMarked
package dev.dunlin.agent;

import org.jspecify.annotations.NullMarked;
