/** When providers should start machines, and when they should release them. */
@NullMarked
package dev.dunlin.core.supply;

import org.jspecify.annotations.NullMarked;
