package dev.dunlin.cli;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** A file in which Java tasks note that they ran, so that a test need not take the pool's word for it. */
record Journal(String file) implements Serializable {
    static List<Integer> oneTo(int last) {
        return IntStream.rangeClosed(1, last).boxed().toList();
    }

    int note(int number) throws IOException {
        try (FileOutputStream out = new FileOutputStream(file, true)) {
            out.write((number + "\n").getBytes(StandardCharsets.UTF_8));
        }
        return number;
    }

    /** Sorted, with a number as often as it was noted. */
    List<Integer> notes() throws IOException {
        return Files.readAllLines(Path.of(file)).stream()
                .map(Integer::valueOf)
                .sorted()
                .toList();
    }

    void await(int number) {
        Sandbox.await(() -> notes().contains(number));
    }
}
