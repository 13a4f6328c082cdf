/** Runs the core's routers over a model of a federation, and searches for their best strategy. */
@NullMarked
package dev.dunlin.simulator.federation;

import org.jspecify.annotations.NullMarked;
