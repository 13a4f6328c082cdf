/** The life of jobs and their tasks: all of the core's state that is stored. */
@NullMarked
package dev.dunlin.core.job;

import org.jspecify.annotations.NullMarked;
