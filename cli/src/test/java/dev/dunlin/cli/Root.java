package dev.dunlin.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.dunlin.agent.process.Accounts;

/** For tests that need root. */
final class Root {
    private Root() {}

    /** Skips the test without root, and fails it in CI, where no one would notice a skip. */
    static void require(String what) {
        boolean root = Accounts.isRoot();
        if (!root) {
            assertThat(System.getenv("CI"))
                    .as("%s need root, so CI must run as root", what)
                    .isNotEqualTo("true");
            System.err.println("SKIPPED: " + what + " need root.");
        }
        assumeTrue(root, what + " need root");
    }
}
