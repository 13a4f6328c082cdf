package dev.dunlin.cli;

import dev.dunlin.cli.show.Table;
import dev.dunlin.client.http.SchedulingApi;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "groups",
        header = "List or change who may use each group of agents.",
        description = "An agent's group comes from its invitation. A group that is not listed is open to all.")
final class GroupsCommand implements Callable<Integer> {
    record Group(String name, List<String> users) {}

    @Mixin
    JsonOption json;

    @Override
    public Integer call() {
        json.list(
                PoolAccess.askScheduling(SchedulingApi::settings).groups().entrySet().stream()
                        .map(group -> new Group(group.getKey(), List.copyOf(group.getValue())))
                        .toList(),
                "Every group is open to all. Restrict one with 'dunlin groups allow'.",
                new Table<Group>()
                        .text("GROUP", Group::name)
                        .text("USERS", group -> group.users().isEmpty() ? null : String.join(", ", group.users())));
        return Main.SUCCESS;
    }

    @Command(
            name = "allow",
            header = "Let a user's tasks run on a group. From then on it serves only those who are allowed.")
    void allow(
            @Parameters(paramLabel = "GROUP", description = "The group's name.") String group,
            @Parameters(paramLabel = "USER", description = "The user's name.") String user) {
        PoolAccess.changeScheduling(api -> api.allow(group, user));
    }

    @Command(name = "deny", header = "Take a user off a group's list. A group with an empty list serves no one.")
    void deny(
            @Parameters(paramLabel = "GROUP", description = "The group's name.") String group,
            @Parameters(paramLabel = "USER", description = "The user's name.") String user) {
        PoolAccess.changeScheduling(api -> api.deny(group, user));
    }

    @Command(name = "open", header = "Open a group to all again.")
    void open(@Parameters(paramLabel = "GROUP", description = "The group's name.") String group) {
        PoolAccess.changeScheduling(api -> api.openGroup(group));
    }
}
