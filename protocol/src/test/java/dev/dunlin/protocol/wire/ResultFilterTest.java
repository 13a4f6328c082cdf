package dev.dunlin.protocol.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.Cause;
import dev.dunlin.api.Limits;
import dev.dunlin.api.RemoteCallable;
import dev.dunlin.api.RemoteRunnable;
import java.io.File;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.time.ZonedDateTime;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.opentest4j.TestAbortedException;

class ResultFilterTest {
    private final ResultFilter filter = new ResultFilter();

    private record Chain(Object next) implements Serializable {}

    private record Silent() implements InvocationHandler, Serializable {
        @Override
        public Object invoke(Object proxy, Method method, Object[] arguments) {
            return null;
        }
    }

    private Object read(byte[] bytes) throws Exception {
        return Values.read(bytes, getClass().getClassLoader(), filter);
    }

    private Object travel(Object value) throws Exception {
        return read(Values.write(value, type -> {}));
    }

    @Test
    void ordinaryResultsPass() throws Exception {
        List<Object> values = List.of(
                List.of(1, 'c', 2f),
                Map.of("a", Set.of(1L)),
                new TreeMap<>(Map.of(1, 2)),
                new ConcurrentHashMap<>(Map.of(1, 2)),
                EnumSet.of(TimeUnit.DAYS),
                Collections.nCopies(1000, "x"),
                new BigDecimal("1.5"),
                UUID.randomUUID(),
                ZonedDateTime.parse("2020-01-01T00:00Z[UTC]"),
                URI.create("a:b"),
                new File("x"),
                new double[][] {{1}, new double[100_000]},
                new Chain(new Chain(Cause.EXCEPTION)),
                IntStream.range(0, 50_000).boxed().collect(Collectors.toSet()));

        for (Object value : values) {
            assertThat(travel(value)).isEqualTo(value);
        }
        assertThat((Throwable) travel(new UncheckedIOException(new NoSuchFileException("x"))))
                .hasCauseInstanceOf(NoSuchFileException.class);
    }

    @Test
    void librariesLambdasAndProxiesPassOnlyWhenAllowed() throws Exception {
        RemoteCallable<Integer> lambda = () -> 1;
        Object proxy = Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {RemoteRunnable.class}, new Silent());
        List<Map.Entry<Object, String>> cases = List.of(
                Map.entry(new TestAbortedException("x"), "org.opentest4j.TestAbortedException"),
                Map.entry(lambda, "java.lang.invoke.SerializedLambda"),
                Map.entry(List.of(lambda), "java.lang.invoke.SerializedLambda"),
                Map.entry(proxy, "java.lang.reflect.Proxy"));
        for (Map.Entry<Object, String> each : cases) {
            assertThatThrownBy(() -> travel(each.getKey()))
                    .hasMessageContaining("allowResults(\"" + each.getValue() + "\")");
        }

        filter.allow("org.opentest4j.*;java.lang.invoke.SerializedLambda;java.lang.reflect.Proxy");

        for (Map.Entry<Object, String> each : cases) {
            assertThat(travel(each.getKey()) != null).isTrue();
        }
    }

    @Test
    void theJarOfTheCallersCodeIsItsOwn() throws Exception {
        filter.own(org.opentest4j.ValueWrapper.class);

        assertThat(travel(new TestAbortedException("x"))).isInstanceOf(TestAbortedException.class);
    }

    @Test
    void depthAndArraysAreBounded() throws Exception {
        Object deep = Stream.<Object>iterate("end", inner -> new Object[] {inner})
                .skip(Limits.RESULT_NESTING + 1)
                .findFirst()
                .orElseThrow();
        byte[] hollow = Values.write(new long[0], type -> {});
        hollow[hollow.length - 4] = 0x7f;

        assertThatThrownBy(() -> travel(deep)).hasMessageContaining("nested deeper");
        assertThatThrownBy(() -> read(hollow)).hasMessageContaining("claims arrays far larger");
    }
}
