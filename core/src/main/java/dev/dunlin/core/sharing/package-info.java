/** What users have of the pool, and what is used of the resources that belong to no agent. */
@NullMarked
package dev.dunlin.core.sharing;

import org.jspecify.annotations.NullMarked;
