package dev.dunlin.protocol.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.RemoteCallable;
import dev.dunlin.api.RemoteFunction;
import java.io.IOException;
import java.io.NotSerializableException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class ValuesTest {
    private final List<Class<?>> classes = new ArrayList<>();

    record Box(Class<?> content) implements Serializable {}

    @SuppressWarnings("unchecked")
    private <T> T copy(T value) throws IOException, ClassNotFoundException {
        return (T) Values.read(Values.write(value, classes::add), getClass().getClassLoader());
    }

    @Property(seed = "1", tries = 200)
    void plainValuesKeepTheirTypeAndNeedNoClass(
            @ForAll int small,
            @ForAll long large,
            @ForAll double real,
            @ForAll boolean flag,
            @ForAll String text,
            @ForAll byte[] bytes)
            throws Exception {
        for (Object value : Arrays.asList(null, small, large, real, flag, text, bytes)) {
            assertThat(copy(value)).isEqualTo(value);
        }
        assertThat(classes).isEmpty();
    }

    @Example
    void oddValuesSurvive() throws Exception {
        for (Object value :
                List.<Object>of(Double.NaN, -0.0, "\ud83d", "a\udc26", "\ud83d\udc26", "\0", 'c', 1f, (short) 1)) {
            assertThat(copy(value)).isEqualTo(value);
        }
    }

    @Example
    void objectsNameTheirClasses() throws Exception {
        assertThat(copy(List.of(new Box(int.class)))).containsExactly(new Box(int.class));
        assertThat(classes).contains(Box.class);
    }

    @Property(seed = "2", tries = 100)
    void lambdasKeepWhatTheyCapture(@ForAll int number, @ForAll char letter, @ForAll String text) throws Exception {
        RemoteCallable<String> plain = () -> text + number;
        RemoteCallable<String> nested = () -> plain.call() + letter;
        assertThat(copy(plain).call()).isEqualTo(text + number);
        assertThat(copy(nested).call()).isEqualTo(text + number + letter);
    }

    @Example
    void methodReferencesNameTheClassThatMadeThem() throws Exception {
        RemoteFunction<String, Integer> unbound = String::length;
        RemoteCallable<Integer> bound = "four"::length;
        RemoteFunction<Class<?>, Box> constructor = Box::new;
        assertThat(copy(unbound).apply("ab")).isEqualTo(2);
        assertThat(copy(bound).call()).isEqualTo(4);
        assertThat(copy(constructor).apply(int.class)).isEqualTo(new Box(int.class));
        assertThat(classes).containsOnly(ValuesTest.class);
    }

    @Example
    void arrayCapturedTwiceStaysOneArray() throws Exception {
        byte[] first = {0};
        byte[] second = first;
        RemoteCallable<Byte> lambda = () -> {
            first[0] = 9;
            return second[0];
        };
        assertThat(copy(lambda).call()).isEqualTo((byte) 9);
    }

    @Example
    void refusesWhatIsNotSerialisable() {
        Object held = new Object();
        RemoteCallable<Object> capturing = () -> held;
        Callable<Integer> ordinary = () -> 1;
        assertThatThrownBy(() -> copy(capturing)).isInstanceOf(NotSerializableException.class);
        assertThatThrownBy(() -> copy(ordinary)).isInstanceOf(NotSerializableException.class);
    }
}
