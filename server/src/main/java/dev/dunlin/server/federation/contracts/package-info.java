/** Prices, calls for proposals, awards, budgets and the ledger between pools. */
@NullMarked
package dev.dunlin.server.federation.contracts;

import org.jspecify.annotations.NullMarked;
