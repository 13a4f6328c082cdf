package dev.dunlin.core.federation;

import dev.dunlin.core.job.Demand;

/**
 * What a request looks for.
 *
 * @param work the kind, as lending terms name it
 * @param lenders the pools that will do
 * @param scope over how many links the work may go; 0 for any
 */
public record Want(Demand demand, String work, Names lenders, int scope) {}
