/** Tells when a machine's owner is away, from the system's own sources, and what the agent may do then. */
@NullMarked
package dev.dunlin.agent.workstation;

import org.jspecify.annotations.NullMarked;
