package dev.dunlin.store;

import java.util.ArrayList;
import java.util.List;

/** Consecutive inputs of one job, numbered from 1. */
public record InputChunk(int first, List<byte[]> inputs) {
    private static final int MAX_INPUTS = 4096;
    private static final int MAX_BYTES = 256 << 10;

    /** Cuts inputs into chunks that are small enough to read whole for the sake of one. */
    public static List<InputChunk> split(int first, List<byte[]> inputs) {
        List<InputChunk> chunks = new ArrayList<>();
        int start = 0;
        long bytes = 0;
        for (int end = 1; end <= inputs.size(); end++) {
            bytes += inputs.get(end - 1).length;
            if (end == inputs.size() || end - start == MAX_INPUTS || bytes >= MAX_BYTES) {
                chunks.add(new InputChunk(first + start, List.copyOf(inputs.subList(start, end))));
                start = end;
                bytes = 0;
            }
        }
        return chunks;
    }

    public boolean has(int input) {
        return input >= first && input - first < inputs.size();
    }

    public byte[] get(int input) {
        return inputs.get(input - first);
    }

    /** Roughly what it takes on the heap. */
    public long weight() {
        long bytes = 64;
        for (byte[] input : inputs) {
            bytes += input.length + 24;
        }
        return bytes;
    }
}
