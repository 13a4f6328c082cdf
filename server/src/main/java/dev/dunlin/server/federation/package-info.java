/** What joins a pool to others: the links of the tree, and all that travels over them. */
@NullMarked
package dev.dunlin.server.federation;

import org.jspecify.annotations.NullMarked;
