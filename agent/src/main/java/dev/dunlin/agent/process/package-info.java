/** Starting processes, reading their output, and making sure that nothing of them is left. */
@NullMarked
package dev.dunlin.agent.process;

import org.jspecify.annotations.NullMarked;
