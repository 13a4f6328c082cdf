/** Reads traces and descriptions of machines. */
@NullMarked
package dev.dunlin.simulator.input;

import org.jspecify.annotations.NullMarked;
