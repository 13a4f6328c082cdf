/** The jobs that wait, in the policy's order. */
@NullMarked
package dev.dunlin.core.queue;

import org.jspecify.annotations.NullMarked;
