/** Runs a workload through the real core on a virtual clock. Nothing here reads a file or the time. */
@NullMarked
package dev.dunlin.simulator;

import org.jspecify.annotations.NullMarked;
