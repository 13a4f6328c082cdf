package dev.dunlin.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.Lending;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Pools that link, move and leave over real sockets. */
class FederationLinksTest {
    @RegisterExtension
    final LinkedPools pools = new LinkedPools();

    @Test
    void poolsJoinMoveFallBackReturnAndLeave() throws IOException {
        var root = pools.inProcess("root");
        var middle = pools.inProcess("middle").linkTo(root);
        var leaf = pools.inProcess("leaf");
        LinkProxy proxy = leaf.linkThroughProxyTo(middle);
        leaf.fallBackOn(root).shareAll();
        root.awaitTree("root, middle<root, leaf<middle");
        assertThat(leaf.links().distance("root").bytesPerSecond()).isPositive();
        assertThatThrownBy(() -> root.linkTo(leaf)).hasMessageContaining("cycle");
        assertThatThrownBy(() -> leaf.links().name("other")).hasMessageContaining("Unlink");

        proxy.cut();
        root.awaitTree("root, leaf<root, middle<root");
        assertThat(leaf.links().status().links())
                .map(link -> link.pool() + " " + link.relation() + " " + link.up() + " " + (link.trouble() != null))
                .containsExactly("middle parent false true", "root fallback true false");
        proxy.mend();
        root.awaitTree("root, middle<root, leaf<middle");

        leaf.stop();
        root.awaitTree("root, middle<root");
        leaf.start();
        leaf.awaitTree("root, middle<root, leaf<middle");
        assertThat(leaf.mesh().lending().lendingTo("anyone")).contains(Lending.Terms.ALL);

        leaf.linkTo(root);
        middle.awaitTree("root, leaf<root, middle<root");
        root.links().unlink("middle");
        Sandbox.await(
                () -> String.valueOf(middle.links().status().links().getFirst().trouble())
                        .contains("revoked"));
        leaf.links().unlink("root");
        root.awaitTree("root");
    }
}
