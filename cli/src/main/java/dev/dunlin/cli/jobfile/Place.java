package dev.dunlin.cli.jobfile;

import dev.dunlin.api.DunlinException;

/** A line of a file, from 1. */
record Place(String file, int line) {
    DunlinException mistake(String what) {
        return DunlinException.badInput(this + ": " + what);
    }

    /** The same refusal, saying where. */
    DunlinException locate(DunlinException refusal) {
        return new DunlinException(refusal.code(), this + ": " + refusal.getMessage());
    }

    @Override
    public String toString() {
        return file + ", line " + line;
    }
}
