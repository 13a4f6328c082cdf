package dev.dunlin.server.providers;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.JobSpec;
import dev.dunlin.core.supply.Report;
import dev.dunlin.protocol.CommandTemplate;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Runs the owner's shell commands. One that starts may last as long as the agent, like ssh, or return, like a cloud's CLI. */
final class CommandProvider implements Provider {
    private static final String START = "The start command";
    private static final Duration STOP_LIMIT = Duration.ofMinutes(10);

    private final Path directory;

    /** Only those that this server ran. Of the others, it is enough to see whether an agent joins. */
    private final Map<String, Process> starts = new ConcurrentHashMap<>();

    CommandProvider(Path directory) {
        this.directory = directory;
    }

    /** Placeholders are filled as in a sweep, so a value stays one word wherever it stands. */
    private Errand errand(String what, String template, Site site) {
        JobSpec script = JobSpec.shell(template).param("name", List.of("")).param("host", List.of(""));
        List<String> values = List.of(site.name(), requireNonNullElse(site.host(), ""));
        return new Errand(what, new CommandTemplate(script).fill(values), directory);
    }

    @Override
    public void start(Site site, AgentScript script) throws Trouble {
        Errand errand = errand(START, requireNonNull(site.spec().start()), site);
        starts.put(site.name(), errand.start(script.withSecret(), site.log()));
    }

    @Override
    public Map<String, Report> look(List<Site> sites) {
        Map<String, Report> reports = new HashMap<>();
        for (Site site : sites) {
            Process start = starts.get(site.name());
            if (start != null && !start.isAlive() && start.exitValue() != 0) {
                reports.put(site.name(), new Report(Report.Phase.ENDED, Errand.failed(START, start)));
            }
        }
        return reports;
    }

    @Override
    public void stop(Site site) throws Trouble {
        Process start = starts.remove(site.name());
        if (start != null) {
            Errand.end(start);
        }
        if (site.spec().stop() != null) {
            errand("The stop command", site.spec().stop(), site).run("", site.log(), STOP_LIMIT);
        }
    }
}
