/** The built-in task types, and how a job's use of any type is checked and becomes its command. */
@NullMarked
package dev.dunlin.protocol.types;

import org.jspecify.annotations.NullMarked;
