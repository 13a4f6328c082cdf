package dev.dunlin.simulator.input;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.api.AgentStatus;
import dev.dunlin.api.DunlinException;
import dev.dunlin.expression.Expression;
import dev.dunlin.protocol.Resources;
import dev.dunlin.protocol.wire.Json;
import dev.dunlin.simulator.Machine;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** Reads a description of machines: a line for each cluster, or the JSON that {@code dunlin agents --json} prints. */
public final class Machines {
    private static final int MOST = 1_000_000;

    private final Map<String, Machine> byName = new LinkedHashMap<>();
    private final StringBuilder json = new StringBuilder();
    private boolean isJson;

    private Machines() {}

    public static List<Machine> read(Path file) {
        Machines machines = new Machines();
        InputFile.eachLine(file, machines::addLine);
        if (machines.isJson) {
            machines.addAgents(file);
        }
        if (machines.byName.isEmpty()) {
            throw badInput(file + " describes no machines.");
        }
        return List.copyOf(machines.byName.values());
    }

    private void addLine(String line) {
        isJson |= byName.isEmpty() && (line.startsWith("[") || line.startsWith("{"));
        json.append(isJson ? line : "").append('\n');
        if (!isJson && Fields.in(line)) {
            addCluster(new Fields(line, 6, "id, name, machines, CPUs of each, speed and memory in KB"));
        }
    }

    private void addCluster(Fields fields) {
        String cluster = fields.text(2);
        long count = fields.whole(3, "machines");
        if (count < 0 || count + byName.size() > MOST) {
            throw badInput("The number of machines must be between 0 and " + MOST + " in all.");
        }
        Resources resources =
                Resources.of(fields.number(4, "CPUs"), Math.round(fields.number(6, "memory") * 1024), Map.of());
        Map<String, Object> facts = Map.of("cluster", cluster, "speed", fields.number(5, "speed"));
        for (int i = 0; i < count; i++) {
            // Numbered through the whole file, since a cluster may have a line for each kind of machine.
            add(Machine.of(cluster + "-" + (byName.size() + 1), resources, facts));
        }
    }

    private void addAgents(Path file) {
        List<@Nullable AgentStatus> agents;
        try {
            agents = Json.MAPPER.readerForListOf(AgentStatus.class).readValue(json.toString());
        } catch (JacksonException e) {
            throw badInput(InputFile.placeOf(e, file)
                    + ": This is not a list of agents as 'dunlin agents --json' prints it. " + e.getOriginalMessage());
        }
        for (AgentStatus agent : agents) {
            try {
                if (agent == null || agent.name() == null) {
                    throw badInput("It has no name.");
                }
                Expression.checkAgent(agent.accept(), agent.prefer());
                add(Machine.like(agent));
            } catch (DunlinException e) {
                throw badInput(file + ", agent " + (byName.size() + 1) + ": " + e.getMessage());
            }
        }
    }

    private void add(Machine machine) {
        if (byName.put(machine.name(), machine) != null) {
            throw badInput("Two machines are named '" + machine.name() + "'.");
        }
    }
}
