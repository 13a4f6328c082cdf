package dev.dunlin.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.agent.process.Accounts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AccountNumbersTest {
    @TempDir
    Path folder;

    @BeforeAll
    static void needRoot() {
        Root.require("separate accounts");
    }

    @Test
    void twoNamesThatWantOneNumberGetTwoAndKeepThem() throws IOException {
        // These words have the same CRC-32.
        int first = new Accounts(folder).of("plumless").uid();
        int second = new Accounts(folder).of("buckeroo").uid();

        assertThat(second).isEqualTo(first + 1);
        assertThat(new Accounts(folder).of("buckeroo").uid()).isEqualTo(second);
    }

    @Test
    void aFolderThatOthersCanChangeIsRefused() throws IOException {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));

        assertThatThrownBy(() -> new Accounts(folder.resolve("inner")).of("first"))
                .hasMessageContaining("others than root can change");
    }
}
