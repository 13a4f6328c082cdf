package dev.dunlin.agent.workstation;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The idle hint of logind's first seat, which is all that Wayland offers to other programs. A desktop sets it after a
 * delay of its own, and clears it at the first input. One that never sets it counts as always in use.
 */
final class LogindIdle implements IdleSource {
    private static final Library SYSTEMD = new Library("libsystemd.so.0");

    private final Arena arena = Arena.ofAuto();
    private final MemorySegment service = arena.allocateFrom("org.freedesktop.login1");
    private final MemorySegment seat = arena.allocateFrom("/org/freedesktop/login1/seat/seat0");
    private final MemorySegment seatInterface = arena.allocateFrom("org.freedesktop.login1.Seat");
    private final MemorySegment hint = arena.allocateFrom("IdleHint");
    private final MemorySegment since = arena.allocateFrom("IdleSinceHint");
    private final MemorySegment answer = arena.allocate(JAVA_LONG);
    private @Nullable MemorySegment bus;

    @Override
    public long idleMillis() throws IOException {
        try {
            if (bus == null) {
                check(SYSTEMD.callForInt("sd_bus_open_system", answer), "there is no system bus");
                bus = answer.get(ADDRESS, 0);
                SYSTEMD.callForInt("sd_bus_set_method_call_timeout", bus, 1000L * TIMEOUT_MILLIS);
            }
            if (property(hint, 'b').get(JAVA_INT, 0) == 0) {
                return 0;
            }
            return Math.max(0, System.currentTimeMillis() - property(since, 't').get(JAVA_LONG, 0) / 1000);
        } catch (IOException e) {
            close();
            throw new IOException(
                    "logind cannot be asked: " + e.getMessage()
                            + " (for a machine without a desktop, use --idle-source terminals)",
                    e);
        }
    }

    private MemorySegment property(MemorySegment name, char type) throws IOException {
        check(
                SYSTEMD.callForInt(
                        "sd_bus_get_property_trivial",
                        requireNonNull(bus),
                        service,
                        seat,
                        seatInterface,
                        name,
                        MemorySegment.NULL,
                        (byte) type,
                        answer),
                "it gives no answer about seat0");
        return answer;
    }

    private static void check(int result, String failure) throws IOException {
        if (result < 0) {
            throw new IOException(failure);
        }
    }

    @Override
    public void close() {
        try {
            if (bus != null) {
                SYSTEMD.callForPointer("sd_bus_close_unref", bus);
            }
        } catch (IOException e) {
            // The library is too old to close it.
        }
        bus = null;
    }
}
