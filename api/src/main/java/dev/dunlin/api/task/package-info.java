/** What the author of a task type implements, declares and tests with. */
@NullMarked
package dev.dunlin.api.task;

import org.jspecify.annotations.NullMarked;
