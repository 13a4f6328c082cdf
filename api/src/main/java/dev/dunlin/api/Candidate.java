package dev.dunlin.api;

/**
 * Another pool that has said, by its own agents and lending terms, that it could run a job.
 *
 * @param hops the links between it and the pool that asked
 * @param slots how many of the job's tasks its agents could run at once if they were empty
 * @param freeSlots how many they have room for now; 0 if they are busy
 */
public record Candidate(String pool, int hops, long slots, long freeSlots) {}
