package dev.dunlin.protocol.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A short cut for a serialisable lambda that captures only plain values. It goes through the same two methods as Java
 * serialisation does, {@code writeReplace} and {@code $deserializeLambda$}, but looks each up only once.
 */
final class Lambdas {
    /** What is the same for every lambda from one place in the code. */
    private record Site(Class<?> owner, Method writeReplace, byte[] header) {}

    /** The reader's side of a {@link Site}. */
    private record Recipe(Class<?> owner, Method deserialise, int kind, List<String> names) {}

    private record RecipeKey(ClassLoader loader, String header) {}

    private static final ClassValue<AtomicReference<Optional<Site>>> SITES = new ClassValue<>() {
        @Override
        protected AtomicReference<Optional<Site>> computeValue(Class<?> type) {
            return new AtomicReference<>();
        }
    };

    /** Never emptied: a worker has one class loader for life, and a client reads only lambdas that tasks return. */
    private static final Map<RecipeKey, Recipe> RECIPES = new ConcurrentHashMap<>();

    private Lambdas() {}

    /** Appends the lambda and returns true, unless this is not such a lambda. */
    static boolean write(Encoder out, Object value, Consumer<Class<?>> classes) throws IOException {
        AtomicReference<Optional<Site>> known = SITES.get(value.getClass());
        Optional<Site> found = known.get();
        if (found == null) {
            found = findSite(value);
            known.set(found);
        }
        if (found.isEmpty()) {
            return false;
        }
        Site site = found.get();
        SerializedLambda lambda = describe(site.writeReplace(), value);
        out.bytes(site.header()).number(lambda.getCapturedArgCount());
        for (int i = 0; i < lambda.getCapturedArgCount(); i++) {
            Object captured = lambda.getCapturedArg(i);
            // An array could be captured twice, and must then stay one array.
            byte[] plain = captured instanceof byte[] ? null : Values.writePlain(captured);
            if (plain == null) {
                return false;
            }
            out.bytes(plain);
        }
        classes.accept(site.owner());
        return true;
    }

    /** Of a lambda that {@link #write} has seen. */
    static String name(Object value) {
        return requireNonNull(SITES.get(value.getClass()).get())
                .map(site -> nameIn(new String(site.header(), UTF_8)))
                .orElse("");
    }

    /** The class and the method that implement it. */
    static String nameIn(String header) {
        String[] words = header.split(" ", 9);
        return words[5].replace('/', '.') + "::" + words[6];
    }

    private static Optional<Site> findSite(Object value) {
        try {
            Method writeReplace = value.getClass().getDeclaredMethod("writeReplace");
            if (!writeReplace.trySetAccessible()) {
                return Optional.empty();
            }
            SerializedLambda lambda = describe(writeReplace, value);
            String owner = lambda.getCapturingClass().replace('/', '.');
            String header = String.join(
                    " ",
                    owner,
                    Integer.toString(lambda.getImplMethodKind()),
                    lambda.getFunctionalInterfaceClass(),
                    lambda.getFunctionalInterfaceMethodName(),
                    lambda.getFunctionalInterfaceMethodSignature(),
                    lambda.getImplClass(),
                    lambda.getImplMethodName(),
                    lambda.getImplMethodSignature(),
                    lambda.getInstantiatedMethodType());
            // Other languages on the JVM allow spaces in names.
            return header.split(" ", -1).length != 9
                    ? Optional.empty()
                    : Optional.of(new Site(
                            Class.forName(owner, false, value.getClass().getClassLoader()),
                            writeReplace,
                            header.getBytes(UTF_8)));
        } catch (ReflectiveOperationException | IOException notALambda) {
            return Optional.empty();
        }
    }

    private static SerializedLambda describe(Method writeReplace, Object lambda) throws IOException {
        try {
            return (SerializedLambda) writeReplace.invoke(lambda);
        } catch (ReflectiveOperationException | ClassCastException e) {
            throw new IOException("cannot describe " + lambda.getClass(), e);
        }
    }

    static Object read(Decoder in, ClassLoader loader, @Nullable ResultFilter filter)
            throws IOException, ClassNotFoundException {
        RecipeKey key = new RecipeKey(loader, in.text());
        @Nullable Object[] captured = new Object[in.count()];
        for (int i = 0; i < captured.length; i++) {
            captured[i] = Values.read(in.bytes(), loader, filter);
        }
        try {
            Recipe recipe = RECIPES.get(key);
            if (recipe == null) {
                List<String> words = List.of(key.header().split(" ", -1));
                Class<?> owner = Class.forName(words.get(0), false, loader);
                Method deserialise = owner.getDeclaredMethod("$deserializeLambda$", SerializedLambda.class);
                deserialise.setAccessible(true);
                recipe = new Recipe(
                        owner,
                        deserialise,
                        Integer.parseInt(words.get(1)),
                        words.stream().skip(2).map(String::intern).toList());
                RECIPES.put(key, recipe);
            }
            List<String> names = recipe.names();
            return recipe.deserialise()
                    .invoke(
                            null,
                            new SerializedLambda(
                                    recipe.owner(),
                                    names.get(0),
                                    names.get(1),
                                    names.get(2),
                                    recipe.kind(),
                                    names.get(3),
                                    names.get(4),
                                    names.get(5),
                                    names.get(6),
                                    captured));
        } catch (NoSuchMethodException | IllegalAccessException | InvocationTargetException e) {
            throw new IOException("cannot rebuild a lambda: " + requireNonNullElse(e.getCause(), e), e);
        }
    }
}
