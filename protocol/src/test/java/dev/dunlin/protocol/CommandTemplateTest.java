package dev.dunlin.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dunlin.api.JobSpec;
import java.io.IOException;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class CommandTemplateTest {
    /** Each script, and what it prints with @ for the value. */
    private static final List<List<String>> SCRIPTS = List.of(
            List.of("printf '[%s]' {}", "[@]"),
            List.of("printf '[%s]' a{}b \"a {} b\" 'a {} b'", "[a@b][a @ b][a @ b]"),
            List.of("printf %s \"$(printf '[%s]' {} \"{}\" '{}')\"", "[@][@][@]"),
            List.of("x=`printf '[%s]' {}`; printf %s \"$x\"", "[@]"),
            List.of("cat <<END-1\nit's {}\nEND-1\nprintf '[%s]' {}", "it's @\n[@]"),
            List.of("# it's a comment\nprintf '[%s]' {};# isn't it\nprintf '[%s]' {}#'{}'", "[@][@#@]"),
            List.of("printf %s \"$(case a in a) printf '[%s]' {};; esac) {}\"", "[@] @"),
            List.of("printf %s \"$(echo in case of) {}\"", "in case of @"),
            List.of("printf '[%s]' \\{} \"a\\{}\" 'a\\{}' \\\\{}", "[@][a\\@][a\\@][\\@]"),
            List.of("printf '[%s]' $((1 << (1 + 1))) \\' {}", "[4]['][@]"));

    private static String output(List<String> command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }

    private static List<String> fill(JobSpec spec, String value) {
        return new CommandTemplate(spec.each(List.of(value))).fill(List.of(value));
    }

    /** No piece can make a command that does harm, should a value ever be run. */
    @Provide
    Arbitrary<String> values() {
        return Arbitraries.of(
                        "",
                        " ",
                        "  ",
                        "\t",
                        "\n",
                        "'",
                        "\"",
                        "\\",
                        "$",
                        "$HOME",
                        "$(echo x)",
                        "`",
                        ";",
                        "*",
                        "#",
                        "~",
                        "(",
                        ")",
                        "{}",
                        "-n",
                        "%s",
                        "\nEND-1\n")
                .list()
                .ofMaxSize(6)
                .map(pieces -> String.join("", pieces));
    }

    @Property(seed = "1", tries = 60)
    void aValueArrivesExactlyWhereverAScriptHasIt(@ForAll("values") String value) throws Exception {
        for (List<String> script : SCRIPTS) {
            assertThat(output(fill(JobSpec.shell(script.get(0)), value)))
                    .as(script.get(0))
                    .isEqualTo(script.get(1).replace("@", value));
        }
    }

    @Property(seed = "1")
    void withoutAShellAValueIsPastedOnceAndOtherBracesStay(@ForAll("values") String value) {
        assertThat(fill(JobSpec.command("echo", "{}", "{{}}", "{other}"), value))
                .containsExactly("echo", value, "{" + value + "}", "{other}");
    }

    @Property(seed = "1", tries = 60)
    void aDisplayedCommandCanBeTyped(@ForAll("values") String value) throws Exception {
        assertThat(output(List.of("/bin/sh", "-c", ShellSyntax.display(List.of("printf", "[%s]", value)))))
                .isEqualTo("[" + value + "]");
    }

    @Test
    void theShellKeepsItsOwnVariables() throws Exception {
        CommandTemplate template = new CommandTemplate(
                JobSpec.shell("index=own; echo ${index} $(({index} + 1))").array("7"));
        assertThat(output(template.fill(List.of("7")))).isEqualTo("own 8\n");
    }
}
