/** The agents, their leases, and the slots that jobs have on them. */
@NullMarked
package dev.dunlin.core.fleet;

import org.jspecify.annotations.NullMarked;
