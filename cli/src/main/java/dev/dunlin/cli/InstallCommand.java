package dev.dunlin.cli;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.agent.run.Tenants;
import dev.dunlin.api.DunlinException;
import dev.dunlin.cli.service.Service;
import dev.dunlin.cli.show.Terminal;
import dev.dunlin.client.http.AccountsApi;
import dev.dunlin.protocol.wire.Endpoint;
import dev.dunlin.protocol.wire.Home;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.Spec;
import picocli.CommandLine.Unmatched;

@Command(
        name = "install",
        sortOptions = false,
        customSynopsis = "dunlin agent install [--user] [--dir FOLDER] [--manager NAME] [OPTIONS OF 'dunlin agent']",
        header = "Set the agent up as a service, and start it.",
        description =
                "With --join it joins now, so that the service's file holds no secret. Run it again to change the options.",
        footerHeading = "%nExample:%n",
        footer = "  dunlin agent install --join ADDRESSES --token SECRET --cpus 4")
final class InstallCommand implements Callable<Integer> {
    private static final String PROXY = "(?i:(dunlin|https|no)_proxy)";
    private static final Pattern KEPT =
            Pattern.compile("PATH|LANG|TZ|DUNLIN_(JAVA_OPTS|FILE_SYSTEM|MACHINE|ACCOUNTS)|" + PROXY);

    @Spec
    CommandSpec spec;

    @Mixin
    ServiceOptions service;

    @Unmatched
    List<String> agentOptions = new ArrayList<>();

    @Override
    public Integer call() throws InterruptedException {
        AgentCommand agent = new AgentCommand();
        ParseResult given = parse(agent, spec, agentOptions);
        if (agent.ephemeral) {
            throw badInput("A service comes back under its name, so it cannot be --ephemeral.");
        }
        // What the agent would refuse is refused now, and not in a log that no one reads.
        agent.offer();
        agent.traits();
        agent.offerInterval();
        agent.harvest.hours();
        agent.harvest.workstation();
        Tenants.Wishes.parse(agent.allowedUsers, agent.accounts);
        Home home = Home.fromEnvironment();
        String name = agent.lastingName(home);
        List<String> arguments = new ArrayList<>(List.of("agent", "--name=" + name));
        given.matchedOptionsSet().forEach(option -> lasting(option, agent).forEach(arguments::add));
        Service planned = new Service(
                name, home.path(), System.getProperty("dunlin.command", "dunlin"), arguments, environment(home, agent));

        if (agent.joining.addresses.isEmpty() && Joining.known(home, name).isEmpty() && !home.servesItself()) {
            throw badInput("The agent " + name + " has not joined a pool, and no server has its home here."
                    + " Add the --join and --token that 'dunlin agents invite' prints.");
        }
        if (!agent.joining.addresses.isEmpty()) {
            agent.joining.enter(home, name);
        }
        for (Home known : Joining.known(home, name)) {
            checkCredential(name, known.endpoint(known.agentPass(name).orElseThrow()));
        }
        service.installer(home).install(planned);
        return Main.SUCCESS;
    }

    /** A pool that is away is no reason to refuse, since the service waits for it. */
    private static void checkCredential(String name, Endpoint pool) {
        try {
            AccountsApi.at(pool).checkToken();
        } catch (DunlinException e) {
            switch (e.code()) {
                case UNAVAILABLE -> Terminal.say("Note: the agent's credential was not checked. " + e.getMessage());
                case NOT_ALLOWED ->
                    throw new DunlinException(
                            e.code(),
                            "The pool refuses the credential of the agent " + name + ": it has been revoked."
                                    + " Add the --join and --token of a new 'dunlin agents invite'.");
                default -> throw e;
            }
        }
    }

    /** Options may stand before the subcommand too, so that it can be added to the end of an invitation's line. */
    static ParseResult parse(AgentCommand agent, CommandSpec subcommand, List<String> after) {
        Stream<String> before = subcommand.parent().commandLine().getParseResult().matchedOptionsSet().stream()
                .flatMap(InstallCommand::words);
        return new CommandLine(agent)
                .setCommandName("dunlin agent")
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(Duration.class, Main::duration)
                .parseArgs(Stream.concat(before, after.stream()).toArray(String[]::new));
    }

    private static Stream<String> words(OptionSpec option) {
        return option.arity().max() == 0
                ? Stream.of(option.longestName())
                : option.originalStringValues().stream().map(value -> option.longestName() + "=" + value);
    }

    /** As it must be written to mean the same at any later start, in any directory. */
    private static Stream<String> lasting(OptionSpec option, AgentCommand agent) {
        return switch (option.longestName()) {
            case "--name", "--join", "--token" -> Stream.empty();
            case "--sensor" -> agent.sensors.stream().map(Path::toAbsolutePath).map(path -> "--sensor=" + path);
            case "--until" ->
                Stream.of("--end-date="
                        + Instant.ofEpochMilli(agent.harvest.hours().untilMillis()));
            case "--idle-source" ->
                agent.harvest.idleSources.stream().map(source -> "--idle-source=" + lastingSource(source));
            default -> words(option);
        };
    }

    /** A service has no DISPLAY. */
    private static String lastingSource(String source) {
        String terminals = "terminals=";
        if (source.startsWith(terminals)) {
            return terminals + Path.of(source.substring(terminals.length())).toAbsolutePath();
        }
        return source.equals("x11") ? "x11=" + System.getenv("DISPLAY") : source;
    }

    /** Tasks find their programs on the agent's PATH, which would otherwise be the manager's short one. */
    private static Map<String, String> environment(Home home, AgentCommand agent) {
        Map<String, String> environment = new HashMap<>(System.getenv());
        environment.keySet().removeIf(KEPT.asMatchPredicate().negate());
        if (environment
                .entrySet()
                .removeIf(
                        each -> each.getKey().matches(PROXY) && each.getValue().contains("@"))) {
            Terminal.say("Note: a proxy with a password is left out of the service's file, which others can read.");
        }
        String authority = System.getenv("XAUTHORITY");
        if (authority != null && agent.harvest.idleSources.stream().anyMatch(source -> source.startsWith("x11"))) {
            environment.put("XAUTHORITY", authority);
        }
        environment.put("HOME", Home.ofUser().toString());
        environment.put("JAVA_HOME", System.getProperty("java.home"));
        environment.put("DUNLIN_HOME", home.path().toString());
        return environment;
    }
}
