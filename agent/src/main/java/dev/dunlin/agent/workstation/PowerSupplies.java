package dev.dunlin.agent.workstation;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What Linux tells of power. */
final class PowerSupplies {
    static final Path FOLDER = Path.of("/sys/class/power_supply");

    private PowerSupplies() {}

    /** The battery of a mouse does not count. A machine's own may discharge on the mains too, to keep to a charge limit. */
    static boolean onBattery(Path folder) {
        List<Path> supplies = Stream.of(requireNonNullElse(folder.toFile().list(), new String[0]))
                .map(folder::resolve)
                .filter(supply -> !read(supply, "scope").equals("Device"))
                .toList();
        return supplies.stream()
                        .noneMatch(supply -> !read(supply, "type").equals("Battery")
                                && read(supply, "online").matches("[12]"))
                && supplies.stream().anyMatch(supply -> read(supply, "status").equals("Discharging"));
    }

    /** Empty if the supply has no such attribute. */
    private static String read(Path supply, String attribute) {
        try {
            return Files.readString(supply.resolve(attribute)).strip();
        } catch (IOException e) {
            return "";
        }
    }
}
