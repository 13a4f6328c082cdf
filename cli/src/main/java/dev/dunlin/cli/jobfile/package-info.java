/** The YAML job file, and its schema. */
@NullMarked
package dev.dunlin.cli.jobfile;

import org.jspecify.annotations.NullMarked;
