package dev.dunlin.core.projection;

import dev.dunlin.core.dispatch.Dispatcher;
import dev.dunlin.core.fleet.Fleet;
import dev.dunlin.core.fleet.Shares;
import dev.dunlin.core.job.Jobs;
import dev.dunlin.core.matching.Matchmaker;
import dev.dunlin.core.prediction.Predictions;
import dev.dunlin.core.workflow.Workflows;

/** The parts of the core that a survey reads. */
public record Scene(
        Jobs jobs,
        Workflows workflows,
        Fleet fleet,
        Shares shares,
        Matchmaker matchmaker,
        Dispatcher dispatcher,
        Predictions predictions) {}
