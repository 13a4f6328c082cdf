/** Which agents may run which tasks. Expressions are evaluated once for each shape of task and class of agent. */
@NullMarked
package dev.dunlin.core.matching;

import org.jspecify.annotations.NullMarked;
