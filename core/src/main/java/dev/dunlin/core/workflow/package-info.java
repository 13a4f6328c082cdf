/** Jobs of several steps, and work that waits for other work. */
@NullMarked
package dev.dunlin.core.workflow;

import org.jspecify.annotations.NullMarked;
