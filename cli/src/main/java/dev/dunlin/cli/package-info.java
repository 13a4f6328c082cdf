/** The {@code dunlin} command: one class for each subcommand. Start at {@link dev.dunlin.cli.Main}. */
@NullMarked
package dev.dunlin.cli;

import org.jspecify.annotations.NullMarked;
