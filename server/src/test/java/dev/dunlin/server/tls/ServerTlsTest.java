package dev.dunlin.server.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.protocol.wire.Trust;
import dev.dunlin.store.Database;
import dev.dunlin.store.SharedSecrets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServerTlsTest {
    @TempDir
    Path folder;

    private Instant now = Instant.now();

    @Test
    void theCertificateIsRenewedLongBeforeItEndsAndThePinStays() throws Exception {
        Database database = Database.sqlite(folder.resolve("store.db"));
        ServerTls tls = ServerTls.own(database, List.of("localhost"), () -> now);
        Identity first = tls.identity();

        now = now.plus(Duration.ofDays(29));
        assertThat(tls.identity()).isSameAs(first);
        now = now.plus(Duration.ofDays(2));

        assertThat(tls.identity().certificate().getNotAfter())
                .isAfter(first.certificate().getNotAfter());
        assertThat(tls.pin()).contains(Trust.pin(tls.identity().chain().getLast()));
        assertThat(ServerTls.own(database, List.of("::1"), () -> now).pin()).isEqualTo(tls.pin());
    }

    @Test
    void aServerThatLosesTheRaceTakesTheWinnersAuthority() {
        Database database = Database.sqlite(folder.resolve("store.db"));

        byte[] kept = SharedSecrets.obtain(database, "authority", () -> {
            SharedSecrets.obtain(database, "authority", () -> new byte[] {1});
            return new byte[] {2};
        });

        assertThat(kept).containsExactly(1);
    }

    private CertificateFiles write(Identity certified, Identity keyed) throws Exception {
        StringBuilder chain = new StringBuilder();
        for (var link : certified.chain()) {
            chain.append(Identity.pem("CERTIFICATE", link.getEncoded()));
        }
        return new CertificateFiles(
                Files.writeString(folder.resolve("chain.pem"), chain),
                Files.writeString(
                        folder.resolve("key.pem"),
                        Identity.pem("PRIVATE KEY", keyed.key().getEncoded())));
    }

    @Test
    void anOperatorsFilesAreCheckedAndReadAgain() throws Exception {
        Authority authority = new Authority(Authority.create(now));
        Identity first = authority.issue(List.of("a"), now);
        Identity second = authority.issue(List.of("a"), now);
        CertificateFiles files = write(first, first);
        ServerTls tls = ServerTls.of(files, () -> now);
        assertThatThrownBy(() -> files.read(now.plus(Duration.ofDays(91)))).hasMessageContaining("expired at");
        assertThatThrownBy(() -> new CertificateFiles(files.key(), files.key()).read(now))
                .hasMessageContaining("no readable certificate");

        assertThatThrownBy(() -> write(second, first).read(now)).hasMessageContaining("does not belong");
        now = now.plusSeconds(61);
        assertThat(tls.identity().certificate()).isEqualTo(first.certificate());

        write(second, second);
        now = now.plusSeconds(61);
        assertThat(tls.identity().certificate()).isEqualTo(second.certificate());
    }
}
