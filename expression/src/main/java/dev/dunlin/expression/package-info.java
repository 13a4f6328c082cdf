/** The language of requirements, preferences and rules: CEL over {@code agent} and {@code task}, with units. */
@NullMarked
package dev.dunlin.expression;

import org.jspecify.annotations.NullMarked;
