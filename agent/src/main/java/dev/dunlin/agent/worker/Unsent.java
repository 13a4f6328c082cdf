package dev.dunlin.agent.worker;

import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * The reports that a worker has made but not yet sent. They lie in a file that the worker has mapped, so they cost no
 * system call, and yet outlive the worker however it dies.
 */
public final class Unsent {
    // The header says which part of the worker's whole stream of reports the file holds.
    private static final int START_AT = 0;
    private static final int END_AT = 8;
    private static final int HEADER_BYTES = 16;
    private static final int CAPACITY = 2 * WorkerWire.MAX_FRAME_BYTES;

    private final ByteBuffer header;
    private final ByteBuffer reports;

    Unsent(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            header = channel.map(FileChannel.MapMode.READ_WRITE, 0, HEADER_BYTES + CAPACITY);
        }
        reports = header.slice(HEADER_BYTES, CAPACITY);
    }

    boolean full() {
        return reports.remaining() < WorkerWire.MAX_FRAME_BYTES;
    }

    void add(WorkerWire.Report report) {
        WorkerWire.writeReport(reports, report);
        VarHandle.storeStoreFence();
        header.putLong(END_AT, header.getLong(START_AT) + reports.position());
    }

    ByteBuffer content() {
        return reports.slice(0, reports.position());
    }

    void clear() {
        header.putLong(START_AT, header.getLong(END_AT));
        VarHandle.storeStoreFence();
        reports.clear();
    }

    /** For the agent, once the worker is dead: reads on from this offset in the stream. Returns -1 at the end. */
    public static int salvage(FileChannel file, long offset, ByteBuffer target) throws IOException {
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
        file.read(header, 0);
        long start = header.getLong(START_AT);
        int count = (int) Math.min(header.getLong(END_AT) - offset, target.remaining());
        if (start < 0 || offset < start || count <= 0) {
            return -1;
        }
        count = file.read(target.slice(target.position(), count), HEADER_BYTES + offset - start);
        target.position(target.position() + Math.max(count, 0));
        return count;
    }
}
