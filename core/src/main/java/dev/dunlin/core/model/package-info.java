/** Performance models: what their parts cost on a machine, and how they are fitted to recorded runs. */
@NullMarked
package dev.dunlin.core.model;

import org.jspecify.annotations.NullMarked;
