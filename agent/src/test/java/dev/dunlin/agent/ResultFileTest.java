package dev.dunlin.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.agent.work.Liaison;
import dev.dunlin.agent.work.Results;
import dev.dunlin.api.Channel;
import dev.dunlin.protocol.FromAgent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResultFileTest {
    @TempDir
    Path folder;

    private static Liaison.Keep keep(String instance, int task, boolean replace) {
        var chunk = new FromAgent.Chunk(1, task, 1, Channel.STDOUT, 0, new byte[] {1, 2, 3});
        return new Liaison.Keep(new Results(instance, List.of(chunk)), replace);
    }

    private static List<Integer> tasks(ResultFile file) {
        ResultFile.Content content = file.read();
        return content == null
                ? List.of()
                : content.results().messages().stream()
                        .map(message -> ((FromAgent.Chunk) message).task())
                        .toList();
    }

    @Test
    void resultsAreAppendedAndReplaced() {
        ResultFile file = new ResultFile(folder.resolve("a"), "marked");
        assertThat(file.read()).isNull();
        file.write(keep("first", 1, true));
        file.write(keep("first", 2, false));
        assertThat(tasks(file)).containsExactly(1, 2);
        file.write(keep("second", 3, true));
        assertThat(tasks(file)).containsExactly(3);
        assertThat(file.read().results().instance()).isEqualTo("second");
        assertThat(file.read().launcherId()).isEqualTo("marked");
    }

    @Test
    void aFileThatIsCutOrDamagedAnywhereGivesWhatCameBefore() throws IOException {
        Path path = folder.resolve("a");
        ResultFile file = new ResultFile(path, "");
        file.write(keep("first", 1, true));
        long firstEnds = Files.size(path);
        file.write(keep("first", 2, false));
        byte[] whole = Files.readAllBytes(path);
        for (int at = 0; at < whole.length; at++) {
            List<Integer> intact = at < firstEnds ? List.of() : List.of(1);
            Files.write(path, Arrays.copyOf(whole, at));
            assertThat(tasks(file)).isEqualTo(intact);
            byte[] damaged = whole.clone();
            damaged[at] ^= 0x55;
            Files.write(path, damaged);
            assertThat(tasks(file)).isEqualTo(intact);
        }
    }

    @Test
    void nothingFollowsAWriteThatFailed() throws IOException {
        Path path = folder.resolve("a");
        ResultFile file = new ResultFile(path, "");
        file.write(keep("first", 1, true));
        Path away = Files.move(path, folder.resolve("away"));
        file.write(keep("first", 2, false));
        Files.move(away, path);
        file.write(keep("first", 3, false));
        assertThat(tasks(file)).containsExactly(1);
        file.write(keep("first", 4, true));
        file.write(keep("first", 5, false));
        assertThat(tasks(file)).containsExactly(4, 5);
    }
}
