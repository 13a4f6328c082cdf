package dev.dunlin.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A task as a row of its job's table of results.
 *
 * @param step in a workflow, the name of its step
 * @param params what the placeholders of its sweep stand for
 * @param results the values that its latest attempt has yielded
 * @param stdout that attempt's standard output, if it is one short line
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ResultRow(
        int task,
        @Nullable String step,
        TaskState state,
        Map<String, String> params,
        Map<String, String> results,
        @Nullable String stdout) {}
