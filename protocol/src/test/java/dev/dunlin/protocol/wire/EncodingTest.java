package dev.dunlin.protocol.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;

import java.util.Arrays;
import java.util.List;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;

class EncodingTest {
    @Property(seed = "1", tries = 200)
    void readsWhatWasWritten(
            @ForAll long number,
            @ForAll boolean flag,
            @ForAll String text,
            @ForAll int[] numbers,
            @ForAll @Size(max = 5) List<byte[]> arrays) {
        Decoder in = new Decoder(new Encoder()
                .number(number)
                .flag(flag)
                .text(text)
                .numbers(numbers)
                .byteArrays(arrays)
                .toBytes());
        assertThat(in.number()).isEqualTo(number);
        assertThat(in.flag()).isEqualTo(flag);
        assertThat(in.text()).isEqualTo(text);
        assertThat(in.numbers()).isEqualTo(numbers);
        assertThat(in.byteArrays()).containsExactlyElementsOf(arrays);
    }

    @Property(seed = "2", tries = 50)
    void refusesInputThatIsCutShort(@ForAll @Size(max = 3) List<byte[]> arrays) {
        byte[] whole = new Encoder().byteArrays(arrays).toBytes();
        for (int length = 0; length < whole.length; length++) {
            assertThatRuntimeException().isThrownBy(new Decoder(Arrays.copyOf(whole, length))::byteArrays);
        }
    }

    @Example
    void refusesALengthBeforeAllocatingIt() {
        for (long length : new long[] {-1, Integer.MAX_VALUE, 1L << 32}) {
            byte[] bytes = new Encoder().number(length).number(0).toBytes();
            assertThatIllegalArgumentException().isThrownBy(new Decoder(bytes)::bytes);
            assertThatIllegalArgumentException().isThrownBy(new Decoder(bytes)::numbers);
            assertThatIllegalArgumentException().isThrownBy(new Decoder(bytes)::byteArrays);
        }
    }
}
