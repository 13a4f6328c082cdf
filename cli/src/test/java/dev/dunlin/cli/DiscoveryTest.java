package dev.dunlin.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.Adoption;
import dev.dunlin.api.Allowance;
import dev.dunlin.api.Candidate;
import dev.dunlin.api.DiscoveryStrategy;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Lending;
import dev.dunlin.api.Options;
import dev.dunlin.api.Surveyed;
import dev.dunlin.api.TableEntry;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Pools that find each other's real agents over real links. */
class DiscoveryTest {
    @RegisterExtension
    final LinkedPools pools = new LinkedPools();

    private static JobSpec job(String user, String... require) {
        Options.Builder options = Options.builder().user(user);
        List.of(require).forEach(options::require);
        return JobSpec.command("true").options(options.build());
    }

    private static List<String> known(LinkedPools.Site site) {
        return site.api().discovery().state().tables().stream()
                .filter(entry -> entry.table() == TableEntry.Table.CHILDREN)
                .map(TableEntry::pool)
                .toList();
    }

    @Test
    void poolsAreFoundOnBothSidesTermsAndAdvisedOnlyWithConsent() throws IOException {
        var root = pools.inProcess("root");
        var home = pools.inProcess("home").linkTo(root);
        var lab = pools.inProcess("lab").linkTo(root);
        lab.sandbox.agent("big", "--cpus", "4", "--attr", "floor=3", "--allow-user", "ann~home");
        home.links().borrow(Lending.ANY, Lending.Terms.ALL);
        assertThat(home.finder().find(job("ann"), Set.of(), 4))
                .as("nothing is lent by default")
                .isEmpty();
        assertThat(lab.api().discovery().state().tables()).isEmpty();

        lab.links().lend("home", new Lending.Terms(List.of("ann"), List.of("commands"), new Allowance(1, 3)));
        Sandbox.await(() -> known(root).equals(List.of("lab")));
        assertThat(home.finder().find(job("ann", "agent.floor + 1 == 4"), Set.of(), 4))
                .containsExactly(new Candidate("lab", 2, 3, 3));
        assertThat(home.finder().find(job("ann"), Set.of("lab"), 4)).isEmpty();
        assertThat(home.finder().find(job("bob"), Set.of(), 4)).isEmpty();
        assertThat(home.finder().find(job("ann", "agent.name == 'small'"), Set.of(), 1))
                .as("no table has names, so the pool itself says no")
                .isEmpty();
        long asked = lab.api().discovery().state().counters().received();
        assertThat(home.finder().find(job("ann", "agent.floor == 2"), Set.of(), 1))
                .isEmpty();
        assertThat(lab.api().discovery().state().counters().received())
                .as("the root's table says no")
                .isEqualTo(asked);

        for (int i = 0; i < 10; i++) {
            assertThat(home.finder().find(job("ann"), Set.of(), 1)).hasSize(1);
        }
        assertThat(home.sandbox.run("discovery", "cache=off").succeeded().out()).contains("16 made, 11 served");
        assertThat(root.sandbox.run("discovery").succeeded().out()).containsPattern("children +lab +lab +1 +1 +1 +4");
        List<Surveyed> survey = home.api().discovery().survey();
        assertThat(survey).extracting(Surveyed::pool).containsExactly("root", "home", "lab");
        assertThat(survey.getLast().slots()).containsEntry("sort-1", 4L);
        assertThat(home.sandbox.json("advise").at("/advice/scores"))
                .extracting(score -> score.get("strategy").asString())
                .containsExactly("current", "advised");

        lab.sandbox.run("discovery", "scope=5", "--advisors", "home").succeeded();
        DiscoveryStrategy advice = DiscoveryStrategy.DEFAULT.with("push-up", "growth");
        assertThat(home.api().discovery().advise(advice))
                .filteredOn(adoption -> adoption.refusal() == null)
                .extracting(Adoption::pool)
                .containsExactly("home", "lab");
        lab.stop();
        Sandbox.await(() -> known(root).isEmpty());
        assertThat(home.finder().find(job("ann"), Set.of(), 1)).isEmpty();
        lab.start();
        assertThat(lab.api().discovery().state().settings().strategy()).isEqualTo(advice.with("scope", "5"));
        assertThat(root.api().discovery().state().settings().strategy()).isEqualTo(DiscoveryStrategy.DEFAULT);
        assertThat(root.sandbox.run("discovery", "push-up=often").exited(2).err())
                .contains("never, growth, change or a time");
    }
}
