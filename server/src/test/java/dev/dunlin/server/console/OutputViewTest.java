package dev.dunlin.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

class OutputViewTest {
    @Test
    void noCharacterIsLostWhereverAPieceEnds() {
        String text = "aé☃𝄞\nz";
        byte[] bytes = text.getBytes(UTF_8);
        for (int end = 0; end <= bytes.length; end++) {
            ByteBuffer first = ByteBuffer.wrap(bytes, 0, end);
            String start = OutputView.decode(first, false);
            assertThat(start + OutputView.decode(ByteBuffer.wrap(bytes).position(first.position()), true))
                    .isEqualTo(text);
        }
    }

    @Test
    void whatIsMeantForATerminalBecomesPlainText() {
        assertThat(OutputView.decode(ByteBuffer.wrap("\033[1;32mok\033[0m\r\n1%\r2%\0".getBytes(UTF_8)), true))
                .isEqualTo("ok\n1%\n2%\uFFFD");
    }
}
