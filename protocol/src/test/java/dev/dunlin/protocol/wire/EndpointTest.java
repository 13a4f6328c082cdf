package dev.dunlin.protocol.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EndpointTest {
    private static final String PIN = "A".repeat(43);

    @ParameterizedTest
    @CsvSource({
        "127.0.0.1:7717,http://127.0.0.1:7717",
        "localhost:1,http://localhost:1",
        "[::1]:1,http://[::1]:1",
        "pool.example:7717,https://pool.example:7717",
        "127.0.0.1.example:1,https://127.0.0.1.example:1",
        "127.0.0.1:1#PIN,https://127.0.0.1:1#PIN",
        "https://pool.example:1#PIN,https://pool.example:1#PIN"
    })
    void onlyLoopbackDoesWithoutTls(String given, String meant) {
        assertThat(Endpoint.parseAddress(given.replace("PIN", PIN))).hasToString(meant.replace("PIN", PIN));
    }

    @ParameterizedTest
    @CsvSource({
        "http://pool.example:1,in the clear",
        "http://localhost.example:1,in the clear",
        "http://127.0.0.1:1#PIN,no valid pin",
        "https://pool.example:1#short,no valid pin",
        "https://pool.example:1#,no valid pin",
        "ftp://pool.example,not a server's address"
    })
    void anUnsafeAddressIsRefused(String given, String reason) {
        assertThatThrownBy(() -> Endpoint.parseAddress(given.replace("PIN", PIN)))
                .hasMessageContaining(reason);
    }

    @Test
    void learnedAddressesKeepTlsAndThePin() {
        String named = "http://127.0.0.1:2,http://b.example:2,https://c.example:3,not one,https://d.example:4#"
                + "B".repeat(43);

        assertThat(Endpoint.format(
                        Endpoint.parse("a.example:1#" + PIN, "", false).adopt(named)))
                .isEqualTo("https://c.example:3#" + PIN + ",https://d.example:4#" + PIN);
        assertThat(Endpoint.parse("a.example:1", "", false).adopt(named))
                .map(URI::getPort)
                .containsExactly(3, 4);
        assertThat(Endpoint.parse("127.0.0.1:1", "", false).adopt(named))
                .map(URI::getHost)
                .containsExactly("127.0.0.1", "c.example", "d.example");
    }
}
