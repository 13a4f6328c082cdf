package dev.dunlin.server.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Only text is compared here: nothing is looked up or sent. */
class HostsTest {
    @ParameterizedTest
    @CsvSource({
        "CI.example, https://ci.EXAMPLE/hook?a=b, true",
        "ci.example, http://ci.example:80, true",
        "ci.example:443, https://ci.example, true",
        "[::1]:81, http://[::1]:81/, true",
        "ci.example, http://ci.example:443, false",
        "ci.example, https://ci.example:8443, false",
        "ci.example:8443, https://ci.example, false",
        "ci.example, https://ci.example.other.example, false",
        "ci.example, https://sub.ci.example, false",
        "ci.example, https://other.example/ci.example, false"
    })
    void entryAllowsJustItsHostAndPort(String entry, String url, boolean allowed) {
        assertThat(Hosts.refusal(Hosts.url(url), List.of(Hosts.entry(entry))).isEmpty())
                .isEqualTo(allowed);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "ci.example",
                "ftp://ci.example",
                "http:///x",
                "http://ci.example@other.example",
                "http://ci.example#x",
                "http://ci.example:0",
                "http://ci.example:65536",
                "http://ci.example/a b"
            })
    void oddUrlIsRefused(String url) {
        assertThatThrownBy(() -> Hosts.url(url)).hasMessageContaining("A webhook's URL");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "*", "*.example", "http://ci.example", "ci.example/hook", "ann@ci.example", "ci.example:x"})
    void oddEntryIsRefused(String entry) {
        assertThatThrownBy(() -> Hosts.entry(entry)).hasMessageContaining("is not a host");
    }
}
