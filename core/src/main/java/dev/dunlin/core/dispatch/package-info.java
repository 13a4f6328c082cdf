/** Which waiting tasks go to which agents, and how many each agent holds in advance. */
@NullMarked
package dev.dunlin.core.dispatch;

import org.jspecify.annotations.NullMarked;
