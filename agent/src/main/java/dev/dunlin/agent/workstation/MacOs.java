package dev.dunlin.agent.workstation;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** What macOS tells of input and power. Both come from the kernel, so they need no desktop session. */
final class MacOs {
    private static final Library IO_KIT = new Library("/System/Library/Frameworks/IOKit.framework/IOKit");
    private static final Library FOUNDATION =
            new Library("/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation");
    private static final int UTF8_ENCODING = 0x08000100;
    private static final long SIGNED_64_BITS = 4;
    private static final double UNLIMITED = -2;

    private MacOs() {}

    static long idleMillis() throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            int devices = IO_KIT.callForInt(
                    "IOServiceGetMatchingService",
                    0,
                    IO_KIT.callForPointer("IOServiceMatching", arena.allocateFrom("IOHIDSystem")));
            MemorySegment key = FOUNDATION.callForPointer(
                    "CFStringCreateWithCString", MemorySegment.NULL, arena.allocateFrom("HIDIdleTime"), UTF8_ENCODING);
            MemorySegment number =
                    IO_KIT.callForPointer("IORegistryEntryCreateCFProperty", devices, key, MemorySegment.NULL, 0);
            FOUNDATION.call("CFRelease", null, key);
            IO_KIT.callForInt("IOObjectRelease", devices);
            if (number.address() == 0) {
                throw new IOException("macOS does not tell the time of the last input");
            }
            MemorySegment nanos = arena.allocate(JAVA_LONG);
            FOUNDATION.call("CFNumberGetValue", JAVA_BYTE, number, SIGNED_64_BITS, nanos);
            FOUNDATION.call("CFRelease", null, number);
            return nanos.get(JAVA_LONG, 0) / 1_000_000;
        }
    }

    static boolean onBattery() throws IOException {
        return (double) requireNonNull(IO_KIT.call("IOPSGetTimeRemainingEstimate", JAVA_DOUBLE)) != UNLIMITED;
    }
}
