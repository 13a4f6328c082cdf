package dev.dunlin.server.console;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.ProviderSpec;
import dev.dunlin.api.ProviderStatus;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProvidersViewTest {
    private static String card(ProviderStatus.State state) {
        ProviderStatus provider = new ProviderStatus("p", ProviderSpec.Kind.SLURM, state, 1, List.of(), null, null);
        return requireNonNull(ProvidersView.card(List.of(provider), true)).render();
    }

    @Test
    void aProviderIsOfferedTheOrdersThatItsStateAllows() {
        assertThat(card(ProviderStatus.State.READY)).contains("/p/pause").doesNotContain("/p/resume");
        assertThat(card(ProviderStatus.State.FAILING)).contains("/p/pause", "/p/resume");
        assertThat(card(ProviderStatus.State.PAUSED)).contains("/p/resume").doesNotContain("/p/pause");
        assertThat(card(ProviderStatus.State.REMOVING)).doesNotContain("<form");
    }
}
