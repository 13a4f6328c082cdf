/** Learns how long tasks run, from those that have finished. */
@NullMarked
package dev.dunlin.core.prediction;

import org.jspecify.annotations.NullMarked;
