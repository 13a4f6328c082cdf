package dev.dunlin.server.console;

import static j2html.TagCreator.each;
import static j2html.TagCreator.p;

import dev.dunlin.api.ComponentPlan;
import dev.dunlin.api.ComponentPlan.Entry;
import dev.dunlin.api.Units;
import dev.dunlin.protocol.text.Plans;
import j2html.tags.DomContent;

/** In which pool each step runs, and why. */
final class PlanView {
    private PlanView() {}

    static DomContent of(ComponentPlan plan) {
        return Parts.card(
                "Plan",
                null,
                new Table<Entry>(entry -> "plan-" + entry.step())
                        .column("Step", Entry::step)
                        .column("Pool", Plans::pool)
                        .column("Together", Entry::together)
                        .minor()
                        .number("Start", entry -> Units.formatMillis(entry.startMillis()))
                        .minor()
                        .number("Transfer", entry -> Units.formatMillis(entry.transferMillis()))
                        .number("Run", entry -> Units.formatMillis(entry.runMillis()))
                        .of(plan.steps()),
                Parts.padded(each(Plans.notes(plan), note -> p(note))));
    }
}
