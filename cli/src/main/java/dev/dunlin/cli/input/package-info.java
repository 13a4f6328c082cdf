/** Reads the files that make sweeps, as people and spreadsheets save them. */
@NullMarked
package dev.dunlin.cli.input;

import org.jspecify.annotations.NullMarked;
