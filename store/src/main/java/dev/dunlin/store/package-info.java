/** What the server keeps, in SQL. {@link dev.dunlin.store.Store} writes it, and {@link dev.dunlin.store.History} reads the past. */
@NullMarked
package dev.dunlin.store;

import org.jspecify.annotations.NullMarked;
