/** What people see: tables, progress, summaries and tasks' output. */
@NullMarked
package dev.dunlin.cli.show;

import org.jspecify.annotations.NullMarked;
