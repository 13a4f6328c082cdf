package dev.dunlin.agent.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On plain files, since a machine has only one of the two versions. */
class CgroupsTest {
    private static final String FIRST = "30 25 0:27 %s /sys/fs/cgroup/memory rw shared:9 - cgroup cgroup rw,memory";
    private static final String SECOND = "26 25 0:23 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw,nsdelegate";

    @Test
    void findsTheAgentsOwnCgroup() {
        assertThat(Cgroups.locate(List.of("4:memory:/a/b", "0::/c"), List.of(SECOND, FIRST.formatted("/"))))
                .contains(Path.of("/sys/fs/cgroup/memory/a/b"));
        assertThat(Cgroups.locate(List.of("4:memory:/a/b"), List.of(FIRST.formatted("/a"))))
                .contains(Path.of("/sys/fs/cgroup/memory/b"));
        assertThat(Cgroups.locate(List.of("0::/c:d"), List.of(SECOND))).contains(Path.of("/sys/fs/cgroup/c:d"));
        assertThat(Cgroups.locate(List.of("0::/../c"), List.of(SECOND))).isEmpty();
        assertThat(Cgroups.locate(List.of("4:memory:/other"), List.of(FIRST.formatted("/a"))))
                .isEmpty();
    }

    @Test
    void inVersionTwoOnlyAKillAtTheTasksOwnLimitCounts(@TempDir Path folder) throws IOException {
        Files.createFile(folder.resolve("cgroup.subtree_control"));
        Path max = Files.createFile(folder.resolve("memory.max"));
        Cgroups.Group group = new Cgroups(folder, "1-a").new Group(folder, 4096).limited();
        assertThat(max).hasContent("4096");

        Files.writeString(folder.resolve("memory.events"), "max 0\noom 0\noom_kill 1\n");
        assertThat(group.exceededAtBytes()).isZero();
        Files.writeString(folder.resolve("memory.events"), "max 9\noom 1\noom_kill 1\n");
        assertThat(group.exceededAtBytes()).isEqualTo(4096);
    }
}
