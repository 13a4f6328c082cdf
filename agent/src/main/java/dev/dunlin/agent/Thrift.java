package dev.dunlin.agent;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;

/**
 * Gives the heap back to the machine once the agent has been idle for a while. The launcher has it grow eagerly again, so
 * a burst of tasks pays for one more collection.
 */
final class Thrift {
    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final String LEAST_FREE = "MinHeapFreeRatio";
    private static final String MOST_FREE = "MaxHeapFreeRatio";

    private long activeAtNanos = System.nanoTime();
    private long shrunkToBytes;

    void look(boolean active) {
        if (active) {
            activeAtNanos = System.nanoTime();
        } else if (System.nanoTime() - activeAtNanos > IDLE_NANOS
                && Runtime.getRuntime().totalMemory() > shrunkToBytes) {
            shrink();
            shrunkToBytes = Runtime.getRuntime().totalMemory();
        }
    }

    private static void shrink() {
        HotSpotDiagnosticMXBean flags = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        String least = flags.getVMOption(LEAST_FREE).getValue();
        String most = flags.getVMOption(MOST_FREE).getValue();
        flags.setVMOption(LEAST_FREE, "0");
        flags.setVMOption(MOST_FREE, "10");
        System.gc();
        flags.setVMOption(MOST_FREE, most);
        flags.setVMOption(LEAST_FREE, least);
    }
}
