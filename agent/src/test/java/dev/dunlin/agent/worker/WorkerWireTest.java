package dev.dunlin.agent.worker;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WorkerWireTest {
    @ParameterizedTest
    @ValueSource(strings = {"ffffffff", "7fffffff", "00000000", "0000000100", "00000002007f", "000000020200"})
    void aMalformedReportIsTheWorkersFaultAndNoBugOfTheAgents(String hex) {
        assertThatThrownBy(() ->
                        WorkerWire.readReport(ByteBuffer.wrap(HexFormat.of().parseHex(hex))))
                .isInstanceOf(ProtocolException.class);
    }
}
