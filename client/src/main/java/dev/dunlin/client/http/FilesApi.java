package dev.dunlin.client.http;

import dev.dunlin.api.Fetched;
import dev.dunlin.api.FilePage;
import dev.dunlin.api.StepStatus;
import dev.dunlin.api.TaskFiles;
import dev.dunlin.client.files.Fetcher;
import dev.dunlin.client.files.FileProgress;
import dev.dunlin.protocol.files.Transfers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The files that come back from jobs. */
public final class FilesApi {
    private final Calls calls;

    FilesApi(Calls calls) {
        this.calls = calls;
    }

    /** @param task null for all */
    public List<TaskFiles> list(long job, @Nullable Integer task) {
        return task == null ? list(job, 0, Integer.MAX_VALUE, false) : list(job, task, task, true);
    }

    public List<TaskFiles> ofStep(long job, StepStatus step) {
        return list(job, step.tasks().first(), step.tasks().last(), false);
    }

    private List<TaskFiles> list(long job, int from, int last, boolean only) {
        List<TaskFiles> all = new ArrayList<>();
        for (Integer first = from; first != null && first <= last; ) {
            FilePage page = calls.get(route(job) + "?first=" + first + "&only=" + only, FilePage.class);
            page.tasks().stream().filter(made -> made.task() <= last).forEach(all::add);
            first = page.next();
        }
        return all;
    }

    /** @param force whether to replace files that have other content */
    public Fetched fetch(long job, List<TaskFiles> files, Path folder, boolean force, FileProgress progress) {
        return files.isEmpty()
                ? Fetched.NOTHING
                : new Fetcher(new Transfers(calls.http(), route(job)), folder, force, progress).fetch(files);
    }

    private static String route(long job) {
        return "/api/jobs/" + job + "/files";
    }
}
