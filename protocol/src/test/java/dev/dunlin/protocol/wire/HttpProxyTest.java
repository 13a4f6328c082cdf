package dev.dunlin.protocol.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpProxyTest {
    private static final URI SERVER = URI.create("https://pool.lab.example:7717");

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "pool.lab.example|other.example|true",
                "pool.lab.example|ab.example|true",
                "pool.lab.example|a, lab.example|false",
                "pool.lab.example|.LAB.example|false",
                "pool.lab.example|*.example|false",
                "pool.lab.example|*|false",
                "pool.lab.example|lab.example:7717|false",
                "pool.lab.example|lab.example:80|true",
                "pool.lab.example|,|true",
                "192.0.2.9|192.0.2.0/24|false",
                "192.0.3.9|192.0.2.0/24|true",
                "[2001:db8::1]|2001:db8::1|false",
                "127.0.0.1|x|false",
                "localhost|x|false"
            })
    void exemptHostsAreReachedDirectly(String host, String exempt, boolean proxied) {
        assertThat(HttpProxy.towards(
                                URI.create("https://" + host + ":7717"),
                                Map.of("HTTPS_PROXY", "gate:3128", "no_proxy", exempt))
                        .isPresent())
                .isEqualTo(proxied);
    }

    @Test
    void aPasswordMayHoldAnythingAndIsNeverShown() {
        HttpProxy proxy = HttpProxy.towards(SERVER, Map.of("https_proxy", "http://u:a+b%40@c@my_gate:3128/"))
                .orElseThrow();

        assertThat(proxy).hasToString("my_gate:3128");
        assertThat(proxy.authorization())
                .isEqualTo("Basic " + Base64.getEncoder().encodeToString("u:a+b@@c".getBytes(UTF_8)));
        for (String bad :
                List.of("socks5://u:sesame@gate:1", "http://u:sesame%@gate:1", "http://u:sesame@gate:99999")) {
            assertThatThrownBy(() -> HttpProxy.towards(SERVER, Map.of("https_proxy", bad)))
                    .hasMessageContaining("https_proxy is not a proxy's address")
                    .hasMessageNotContaining("sesame");
        }
    }

    @Test
    void plainHttpNeverGoesThroughAProxy() {
        assertThat(HttpProxy.towards(URI.create("http://127.0.0.1:1"), Map.of("DUNLIN_PROXY", "gate:1")))
                .isEmpty();
    }
}
