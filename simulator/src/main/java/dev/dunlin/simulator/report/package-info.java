/** Turns what a simulation did into figures and plots. */
@NullMarked
package dev.dunlin.simulator.report;

import org.jspecify.annotations.NullMarked;
