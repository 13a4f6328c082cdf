package dev.dunlin.server.providers;

import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.ProviderSpec;
import dev.dunlin.protocol.Resources;
import dev.dunlin.protocol.ShellSyntax;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/**
 * The shell script that runs an allocation's agent.
 *
 * @param servers the addresses of the pool
 * @param secret the agent's invitation, which must never be an argument of any process
 */
record AgentScript(Site site, String servers, String secret) {
    static final String TOKEN = "DUNLIN_TOKEN";

    /** For where the environment reaches the machine and others can list the script. */
    String withoutSecret() {
        return script("");
    }

    /** For where nothing but the script reaches the machine. */
    String withSecret() {
        return script("export " + TOKEN + "=" + secret + "\n");
    }

    /** A shell that reads it from its input reads the braces whole, so no command can swallow the rest. */
    private String script(String first) {
        String setup = site.spec().setup();
        return "#!/bin/sh\n" + first + "{\n" + (setup == null ? "" : "set -e\n" + setup.replace("\r\n", "\n") + "\n")
                + "exec " + ShellSyntax.display(command()) + "\n} </dev/null\n";
    }

    private List<String> command() {
        ProviderSpec spec = site.spec();
        String launcher = requireNonNullElse(spec.launcher(), System.getProperty("dunlin.command", "dunlin"));
        List<String> words = new ArrayList<>(
                List.of(launcher, "agent", "--ephemeral", "--name=" + site.name(), "--join=" + servers));
        // Under Slurm the agent asks its job, which may have been given more.
        boolean told = spec.kind() != ProviderSpec.Kind.SLURM;
        if (told && spec.cpus() > 0) {
            words.add("--cpus=" + spec.cpus());
        }
        if (told && spec.memoryBytes() > 0) {
            words.add("--memory=" + spec.memoryBytes() + "b");
        }
        new TreeMap<>(spec.resources()).forEach((name, amount) -> {
            if (told || !name.equals(Resources.GPU)) {
                words.add("--resource=" + name + "=" + amount);
            }
        });
        spec.attributes().forEach(pair -> words.add("--attr=" + pair));
        spec.fileSystems().forEach(name -> words.add("--file-system=" + name));
        spec.allowUsers().forEach(user -> words.add("--allow-user=" + user));
        if (spec.accept() != null) {
            words.add("--accept=" + spec.accept());
        }
        if (spec.wallTimeMillis() > 0) {
            words.add("--until=" + ProviderSpec.workMillis(spec.wallTimeMillis()) + "ms");
        }
        return words;
    }

    @Override
    public String toString() {
        return withoutSecret();
    }
}
