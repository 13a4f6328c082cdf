package dev.dunlin.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;

class PostgresStoreTest extends StoreContract {
    private static final URI FIRST = URI.create("http://127.0.0.1:1");
    private static final URI SECOND = URI.create("http://127.0.0.1:2");

    private String url;

    @Override
    Database newDatabase() {
        url = TestPostgres.shared().newDatabase();
        return Database.postgres(url);
    }

    @Test
    void serverThatFrozeInATransactionIsReplacedAndCanCommitNoMore() throws InterruptedException {
        Database other = Database.postgres(url);
        try (Election first = new Election(database, FIRST);
                Election second = new Election(other, SECOND)) {
            first.poll();
            second.poll();
            long old = first.epoch();
            assertThat(old).isPositive();
            assertThat(second.servers()).containsExactly(FIRST, SECOND);
            try (Store frozen = new Store(database, old)) {
                start(frozen);

                while (second.epoch() == 0) {
                    Thread.sleep(50);
                    second.poll();
                }
                assertThat(first.epoch()).isZero();
                assertThatThrownBy(frozen::commit).isInstanceOf(StoreException.class);
            }
            try (Store late = new Store(database, old);
                    Store active = new Store(other, second.epoch())) {
                assertThatThrownBy(() -> start(late))
                        .isInstanceOf(StoreException.class)
                        .hasMessageContaining("taken over");
                assertThat(active.liveJobs()).isEmpty();
            }
        }
    }

    @Test
    void serverThatStopsHandsOverAtOnce() {
        try (Election second = new Election(Database.postgres(url), SECOND)) {
            try (Election first = new Election(database, FIRST)) {
                first.poll();
            }
            second.poll();
            assertThat(second.epoch()).isEqualTo(2);
        }
    }

    @Test
    void addressIsShownWithoutItsSecret() {
        String asOtherToolsWriteIt =
                url.replaceFirst("jdbc:postgresql://(.*)\\?.*", "postgres://dunlin:open-sesame@$1");
        try (Store store = new Store(Database.postgres(asOtherToolsWriteIt), 0)) {
            assertThat(store.liveJobs()).isEmpty();
        }
        assertThat(List.of(database, Database.postgres(asOtherToolsWriteIt)).toString())
                .doesNotContain("sesame");
        assertThatThrownBy(() -> Database.postgres("jdbc:postgresql://host:port/x?password=sesame"))
                .hasMessageNotContaining("sesame");
    }
}
