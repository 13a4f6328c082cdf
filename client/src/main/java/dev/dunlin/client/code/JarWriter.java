package dev.dunlin.client.code;

import static java.util.Objects.requireNonNullElse;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Packs classes so that the same content gives the same bytes, and therefore the same hash. */
final class JarWriter {
    private static final java.time.LocalDateTime FIXED_TIME = java.time.LocalDateTime.of(2000, 1, 1, 0, 0);
    private static final Pattern PACKAGE_NAME =
            Pattern.compile("\\p{javaJavaIdentifierStart}\\p{javaJavaIdentifierPart}*");

    private JarWriter() {}

    /**
     * A folder that holds the working directory, as with {@code -cp .}, gives only its classes. It is not a build's
     * output, and may well hold data and secrets.
     */
    static void write(Path folder, Path jar) throws IOException {
        boolean classesOnly = Path.of("").toRealPath().startsWith(folder.toRealPath());
        try (ZipOutputStream zip = open(jar)) {
            add(folder.toFile(), "", classesOnly, zip);
        }
    }

    private static void add(File folder, String prefix, boolean classesOnly, ZipOutputStream zip) throws IOException {
        File[] files = requireNonNullElse(folder.listFiles(), new File[0]);
        Arrays.sort(files);
        for (File file : files) {
            String name = prefix + file.getName();
            if (file.isDirectory()) {
                if (!classesOnly) {
                    begin(name + "/", zip);
                }
                if (!classesOnly
                        || (PACKAGE_NAME.matcher(file.getName()).matches() && !Files.isSymbolicLink(file.toPath()))) {
                    add(file, name + "/", classesOnly, zip);
                }
            } else if (file.isFile() && (!classesOnly || name.endsWith(".class"))) {
                begin(name, zip);
                Files.copy(file.toPath(), zip);
            }
        }
    }

    static void write(Map<String, byte[]> files, Path jar) throws IOException {
        try (ZipOutputStream zip = open(jar)) {
            for (Map.Entry<String, byte[]> file : new TreeMap<>(files).entrySet()) {
                begin(file.getKey(), zip);
                zip.write(file.getValue());
            }
        }
    }

    private static ZipOutputStream open(Path jar) throws IOException {
        ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(jar)));
        zip.setLevel(java.util.zip.Deflater.BEST_SPEED);
        return zip;
    }

    private static void begin(String name, ZipOutputStream zip) throws IOException {
        ZipEntry entry = new ZipEntry(name);
        entry.setTimeLocal(FIXED_TIME);
        zip.putNextEntry(entry);
    }
}
