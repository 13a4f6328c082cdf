/** Runs the core's router over the links between pools, to find those that could run a job. */
@NullMarked
package dev.dunlin.server.federation.discovery;

import org.jspecify.annotations.NullMarked;
