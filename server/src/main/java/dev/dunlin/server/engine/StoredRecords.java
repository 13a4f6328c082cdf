package dev.dunlin.server.engine;

import dev.dunlin.core.prediction.KeptRun;
import dev.dunlin.core.prediction.Records;
import dev.dunlin.protocol.Description;
import dev.dunlin.store.Store;
import java.util.List;

/** Answers the questions of the core's predictions from the store. */
record StoredRecords(Store store, Inputs inputs) implements Records {
    @Override
    public Description describe(long job, int task) {
        return inputs.describer(job).of(task, inputs.peek(job, task));
    }

    @Override
    public boolean resumes(long job) {
        return inputs.definition(job).uploadedType() != null;
    }

    @Override
    public boolean keepsRuns() {
        return true;
    }

    @Override
    public List<KeptRun> runs(String user, String kind) {
        return store.runs().of(user, kind);
    }
}
