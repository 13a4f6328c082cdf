package dev.dunlin.protocol.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.TaskFile;
import dev.dunlin.api.TaskFiles;
import dev.dunlin.protocol.wire.Blobs;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LayoutTest {
    private static TaskFile file(String name) {
        return new TaskFile(name, Blobs.EMPTY, 0, false);
    }

    /** Names that one folder can hold, from few parts so that tasks clash often. */
    private static List<String> names(Random random) {
        List<String> parts = List.of("a", "b", "task-1", "task-2", "_task-1");
        List<String> names = new ArrayList<>();
        for (int i = random.nextInt(5); i > 0; i--) {
            String name = random.ints(1 + random.nextInt(3), 0, parts.size())
                    .mapToObj(parts::get)
                    .collect(Collectors.joining("/"));
            if (names.stream().noneMatch(other -> clash(name, other))) {
                names.add(name);
            }
        }
        return names;
    }

    private static boolean clash(String one, String other) {
        return (one + "/").startsWith(other + "/") || (other + "/").startsWith(one + "/");
    }

    @Test
    void noFileTakesAnothersPlace() {
        for (int seed = 0; seed < 2000; seed++) {
            Random random = new Random(seed);
            List<String> taken = names(random);
            List<TaskFiles> tasks = IntStream.rangeClosed(1, 3)
                    .mapToObj(task -> new TaskFiles(
                            task, names(random).stream().map(LayoutTest::file).toList()))
                    .toList();
            List<String> all = new ArrayList<>(taken);
            for (Layout.Placed placed : Layout.of(tasks, taken)) {
                assertThat(all)
                        .as("seed %d", seed)
                        .noneMatch(other -> clash(placed.file().name(), other));
                all.add(placed.file().name());
            }
            assertThat(all)
                    .hasSize(taken.size()
                            + tasks.stream()
                                    .mapToInt(task -> task.files().size())
                                    .sum());
        }
    }

    @Test
    void noNameLeadsOutOfTheFolder() {
        for (String name : List.of("", "/", "/etc/x", "..", "../x", "a/../../x", "a//b", ".", "a/./b", "a\0")) {
            assertThatThrownBy(() -> Layout.of(List.of(new TaskFiles(1, List.of(file(name)))), List.of()))
                    .hasMessageContaining("not a name inside");
        }
    }
}
