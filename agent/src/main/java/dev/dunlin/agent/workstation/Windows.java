package dev.dunlin.agent.workstation;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** What Windows tells of input and power. */
final class Windows {
    private static final Library KERNEL = new Library("kernel32.dll");
    private static final Library USER = new Library("user32.dll");
    private static final int BELOW_NORMAL_PRIORITY_CLASS = 0x4000;

    private Windows() {}

    /** It covers the agent's own session alone, and that of services has no keyboard. */
    static long idleMillis() throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment session = arena.allocate(JAVA_INT);
            if (KERNEL.callForInt(
                                    "ProcessIdToSessionId",
                                    (int) ProcessHandle.current().pid(),
                                    session)
                            == 0
                    || session.get(JAVA_INT, 0) == 0) {
                throw new IOException("Windows shows no input to a service (start the agent in its owner's session)");
            }
            MemorySegment lastInput = arena.allocateFrom(JAVA_INT, 8, 0); // its own size, then the tick
            if (USER.callForInt("GetLastInputInfo", lastInput) == 0) {
                throw new IOException("Windows does not tell the time of the last input");
            }
            // Ticks wrap around, and an input's may lie a little ahead.
            int millis = KERNEL.callForInt("GetTickCount") - lastInput.get(JAVA_INT, 4);
            return millis < 0 && millis > -60_000 ? 0 : Integer.toUnsignedLong(millis);
        }
    }

    static boolean onBattery() throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment status = arena.allocate(12, 4); // it begins with that of the mains
            return KERNEL.callForInt("GetSystemPowerStatus", status) != 0 && status.get(JAVA_BYTE, 0) == 0;
        }
    }

    /** The processes that the agent starts inherit this. */
    static void lowerPriority() throws IOException {
        KERNEL.callForInt("SetPriorityClass", KERNEL.callForPointer("GetCurrentProcess"), BELOW_NORMAL_PRIORITY_CLASS);
    }
}
