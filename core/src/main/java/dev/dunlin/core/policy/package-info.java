/** The built-in orders and placements, and the choice among them and those of plugins. */
@NullMarked
package dev.dunlin.core.policy;

import org.jspecify.annotations.NullMarked;
