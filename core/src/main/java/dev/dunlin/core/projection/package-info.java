/** When the queue's jobs will start and finish, and the deadlines that are promised on those grounds. */
@NullMarked
package dev.dunlin.core.projection;

import org.jspecify.annotations.NullMarked;
