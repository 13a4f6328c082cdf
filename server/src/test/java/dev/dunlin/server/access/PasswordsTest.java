package dev.dunlin.server.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class PasswordsTest {
    @Test
    void aHashIsSaltedAndMatchesOnlyItsPassword() {
        String hash = Passwords.hash("caf\u00e9 au lait");

        assertThat(hash).isNotEqualTo(Passwords.hash("caf\u00e9 au lait")).hasSameSizeAs(Passwords.NONE);
        assertThat(Passwords.matches("cafe\u0301 au lait", hash)).isTrue();
        assertThat(Passwords.matches("cafe au lait", hash)).isFalse();
        assertThat(Passwords.matches("", Passwords.NONE)).isFalse();
        assertThatThrownBy(() -> Passwords.hash("short")).hasMessageContaining("8 to 1024");
    }
}
