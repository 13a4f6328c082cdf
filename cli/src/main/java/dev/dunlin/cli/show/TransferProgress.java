package dev.dunlin.cli.show;

import dev.dunlin.api.Units;
import dev.dunlin.client.files.FileProgress;
import java.util.function.Function;

/** The status line of a transfer that takes a while. Without a terminal it shows nothing. */
public final class TransferProgress implements FileProgress {
    private static final long REDRAW_NANOS = 125_000_000;

    private long drawnAtNanos = System.nanoTime();

    @Override
    public void show(String action, long doneBytes, long totalBytes) {
        if (Terminal.interactive() && System.nanoTime() - drawnAtNanos >= REDRAW_NANOS) {
            drawnAtNanos = System.nanoTime();
            Terminal.showStatus(action + " " + Progress.bar(doneBytes, totalBytes) + " " + Units.formatBytes(doneBytes)
                    + " of " + Units.formatBytes(totalBytes));
        }
    }

    public static <T> T of(Function<FileProgress, T> transfer) {
        try {
            return transfer.apply(new TransferProgress());
        } finally {
            Terminal.clearStatus();
        }
    }
}
