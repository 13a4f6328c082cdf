/** Places the steps of a job in pools, and reserves room for those that start together. */
@NullMarked
package dev.dunlin.server.components;

import org.jspecify.annotations.NullMarked;
