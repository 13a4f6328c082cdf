package dev.dunlin.client.code;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Collects the classes of a loader that cannot list them, by following the names that each class mentions. */
final class LooseClasses {
    private static final Pattern DESCRIPTOR = Pattern.compile("L([^;<>()\\[.]+)[;<]");

    private LooseClasses() {}

    /** Class files by name, without those in {@code known}. */
    static Map<String, byte[]> reachableFrom(Class<?> root, Set<String> known) throws IOException {
        ClassLoader loader = requireNonNull(root.getClassLoader());
        ClassLoader parent = requireNonNullElse(loader.getParent(), ClassLoader.getPlatformClassLoader());
        Map<String, byte[]> found = new HashMap<>();
        Set<String> seen = new HashSet<>(known);
        Deque<String> names = new ArrayDeque<>(List.of(root.getName().replace('.', '/')));
        while (!names.isEmpty()) {
            String file = names.remove() + ".class";
            if (seen.add(file) && parent.getResource(file) == null) {
                try (InputStream content = loader.getResourceAsStream(file)) {
                    if (content != null) {
                        byte[] bytes = content.readAllBytes();
                        found.put(file, bytes);
                        names.addAll(mentions(bytes));
                    }
                }
            }
        }
        return found;
    }

    /** The classes in a class file's constant pool (JVMS 4.4), be it as themselves or inside a descriptor. */
    private static List<String> mentions(byte[] classFile) throws IOException {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(classFile));
        in.skipNBytes(8);
        String[] texts = new String[in.readUnsignedShort()];
        List<Integer> classes = new ArrayList<>();
        List<String> names = new ArrayList<>();
        int index = 1;
        while (index < texts.length) {
            int tag = in.readUnsignedByte();
            switch (tag) {
                case 1 -> {
                    texts[index] = in.readUTF();
                    DESCRIPTOR.matcher(texts[index]).results().forEach(match -> names.add(match.group(1)));
                }
                case 7 -> classes.add(in.readUnsignedShort());
                case 8, 16, 19, 20 -> in.skipNBytes(2);
                case 15 -> in.skipNBytes(3);
                case 5, 6 -> in.skipNBytes(8);
                default -> in.skipNBytes(4);
            }
            index += tag == 5 || tag == 6 ? 2 : 1;
        }
        classes.forEach(name -> names.add(texts[name]));
        return names;
    }
}
