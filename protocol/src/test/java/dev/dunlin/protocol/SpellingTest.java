package dev.dunlin.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SpellingTest {
    private static final List<String> NAMES = List.of("gpus", "cpus", "memory", "freeDisk", "os");

    @ParameterizedTest
    @CsvSource({"cpu,cpus", "CPUS,cpus", "memroy,memory", "free_disk,freeDisk", "gpuss,gpus"})
    void theClosestNameIsSuggested(String typed, String meant) {
        assertThat(Spelling.hint(typed, NAMES)).isEqualTo(" Did you mean '" + meant + "'?");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "site", "x", "cpus"})
    void aNameThatIsRightOrFarOffGetsNoHint(String typed) {
        assertThat(Spelling.hint(typed, NAMES)).isEmpty();
    }
}
