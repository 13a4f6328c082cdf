package dev.dunlin.server.providers;

import dev.dunlin.api.ProviderSpec;
import dev.dunlin.core.supply.Report;
import dev.dunlin.protocol.Resources;
import dev.dunlin.protocol.wire.IoErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Runs each agent as a batch job that has the allocation's name, under the server's account. */
final class SlurmProvider implements Provider {
    private static final Duration LIMIT = Duration.ofMinutes(2);

    /** A cluster's controller serves many users. It is asked nothing about agents that have joined. */
    private static final Duration LOOK_PAUSE = Duration.ofSeconds(5);

    /** These would narrow what squeue and scancel see, or describe a job in which the server itself runs. */
    private static final Pattern MISLEADING = Pattern.compile("SQUEUE_.*|SCANCEL_.*|SLURM_(?!CONF|JWT|CLUSTERS).*");

    private static final Set<String> ENDED = Set.of(
            "BOOT_FAIL",
            "CANCELLED",
            "COMPLETED",
            "COMPLETING",
            "DEADLINE",
            "FAILED",
            "NODE_FAIL",
            "OUT_OF_MEMORY",
            "PREEMPTED",
            "TIMEOUT");

    private final Path directory;
    private long looksAtNanos = System.nanoTime();

    SlurmProvider(Path directory) {
        this.directory = directory;
    }

    private Errand errand(List<String> command) {
        Errand errand = new Errand(command.getFirst(), command, directory);
        errand.environment().keySet().removeIf(MISLEADING.asMatchPredicate());
        return errand;
    }

    /** Slurm shows a job's script to its owner and to operators, so the secret goes in the environment. */
    @Override
    public void start(Site site, AgentScript script) throws Trouble {
        Errand sbatch = errand(sbatch(site));
        sbatch.environment().put(AgentScript.TOKEN, script.secret());
        sbatch.run(script.withoutSecret(), site.log(), LIMIT);
    }

    /** Of two like options the later counts, so the owner's can override the first few but not the last. */
    static List<String> sbatch(Site site) {
        ProviderSpec spec = site.spec();
        List<String> words = new ArrayList<>(List.of("sbatch", "--chdir=/", "--ntasks=1"));
        words.add("--output=" + site.log().toString().replace("%", "%%"));
        words.add("--open-mode=append");
        if (spec.cpus() > 0) {
            words.add("--cpus-per-task=" + spec.cpus());
        }
        if (spec.memoryBytes() > 0) {
            words.add("--mem=" + Math.ceilDiv(spec.memoryBytes(), 1 << 20) + "M");
        }
        if (spec.resources().getOrDefault(Resources.GPU, 0L) > 0) {
            words.add("--gres=gpu:" + spec.resources().get(Resources.GPU));
        }
        if (spec.wallTimeMillis() > 0) {
            words.add("--time=" + Math.ceilDiv(spec.wallTimeMillis(), 60_000));
        }
        words.addAll(spec.sbatchOptions());
        // A job that ran again would find its invitation spent.
        words.addAll(List.of("--job-name=" + site.name(), "--nodes=1", "--export=ALL", "--no-requeue"));
        return words;
    }

    @Override
    public Map<String, Report> look(List<Site> sites) {
        if (sites.isEmpty() || System.nanoTime() - looksAtNanos < 0) {
            return Map.of();
        }
        Map<String, Report> known = Map.of();
        Report otherwise = new Report(Report.Phase.ENDED, "Slurm does not know its job.");
        try {
            known = parse(squeue(sites));
        } catch (Trouble e) {
            otherwise = new Report(Report.Phase.UNKNOWN, String.valueOf(e.getMessage()));
        }
        looksAtNanos = System.nanoTime() + LOOK_PAUSE.toNanos();
        Map<String, Report> reports = new HashMap<>();
        for (Site site : sites) {
            reports.put(site.name(), known.getOrDefault(site.name(), otherwise));
        }
        return reports;
    }

    private List<String> squeue(List<Site> sites) throws Trouble {
        String names = sites.stream().map(Site::name).collect(Collectors.joining(","));
        try {
            Path listing = Files.createTempFile(directory, "squeue", null);
            try {
                errand(List.of(
                                "squeue",
                                "--me",
                                "--all",
                                "--noheader",
                                "--states=all",
                                "--format=%j|%i|%T|%r",
                                "--name=" + names))
                        .run("", listing, LIMIT);
                return Files.readAllLines(listing);
            } finally {
                Files.delete(listing);
            }
        } catch (IOException e) {
            throw new Trouble("The output of squeue cannot be read: " + IoErrors.describe(e) + ".");
        }
    }

    static Map<String, Report> parse(List<String> lines) {
        Map<String, Report> reports = new HashMap<>();
        for (String line : lines) {
            String[] fields = line.strip().split("\\|", 4);
            if (fields.length == 4) { // anything else is a warning
                reports.put(fields[0], report("Slurm job " + fields[1], fields[2], fields[3]));
            }
        }
        return reports;
    }

    private static Report report(String job, String state, String reason) {
        String details = state + (reason.equals("None") ? "" : " (" + reason + ")");
        if (ENDED.contains(state)) {
            return new Report(Report.Phase.ENDED, job + " ended before its agent joined: " + details + ".");
        }
        return new Report(
                state.equals("RUNNING") ? Report.Phase.STARTING : Report.Phase.QUEUED, job + " is " + details + ".");
    }

    @Override
    public void stop(Site site) throws Trouble {
        errand(List.of("scancel", "--me", "--name=" + site.name())).run("", site.log(), LIMIT);
    }
}
