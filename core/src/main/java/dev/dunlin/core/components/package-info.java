/** In which pools the components of a job run, and how those that run together get their room in all or in none. */
@NullMarked
package dev.dunlin.core.components;

import org.jspecify.annotations.NullMarked;
