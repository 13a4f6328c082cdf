package dev.dunlin.api;

import java.util.List;

/** The files that came back from a task's latest attempt. */
public record TaskFiles(int task, List<TaskFile> files) {}
