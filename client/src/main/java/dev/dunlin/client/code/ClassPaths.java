package dev.dunlin.client.code;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/** The jars and folders that a class loader reads. */
final class ClassPaths {
    private ClassPaths() {}

    /** Empty for a loader that does not say, or that has no files. */
    static List<Path> of(ClassLoader loader) throws IOException {
        Set<Path> entries = new LinkedHashSet<>();
        if (loader instanceof URLClassLoader urls) {
            for (URL url : urls.getURLs()) {
                if (url.getProtocol().equals("file")) {
                    add(Path.of(URI.create(url.toString().replace(" ", "%20"))), entries);
                }
            }
        } else if (loader.equals(ClassLoader.getSystemClassLoader())) {
            String classPath = System.getProperty("java.class.path", "");
            for (String entry : classPath.isEmpty() ? new String[0] : classPath.split(File.pathSeparator, -1)) {
                add(Path.of(entry), entries);
            }
            for (var module : ModuleLayer.boot().configuration().modules()) {
                URI location = module.reference().location().orElse(null);
                if (location != null && "file".equals(location.getScheme())) {
                    add(Path.of(location), entries);
                }
            }
        }
        return List.copyOf(entries);
    }

    /** On an agent a jar lies under another name in another folder, so its {@code Class-Path} is followed here. */
    private static void add(Path entry, Set<Path> entries) throws IOException {
        Path absolute = entry.toAbsolutePath().normalize();
        if (Files.isDirectory(absolute)) {
            entries.add(absolute);
        } else if (Files.isRegularFile(absolute) && !entries.contains(absolute)) {
            String linked;
            try (JarFile jar = new JarFile(absolute.toFile(), false)) {
                Manifest manifest = jar.getManifest();
                linked = manifest == null ? null : manifest.getMainAttributes().getValue(Attributes.Name.CLASS_PATH);
            } catch (java.util.zip.ZipException notAJar) {
                return; // the JVM passes over it too
            }
            entries.add(absolute);
            for (String link : linked == null || linked.isBlank()
                    ? new String[0]
                    : linked.strip().split("\\s+", -1)) {
                URI target = absolute.toUri().resolve(link);
                if ("file".equals(target.getScheme())) {
                    add(Path.of(target), entries);
                }
            }
        }
    }
}
