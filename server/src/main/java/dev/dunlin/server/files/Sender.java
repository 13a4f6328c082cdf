package dev.dunlin.server.files;

import java.util.List;
import java.util.Set;

/** Someone who sends files. Content is stored once, but knowing a hash gives nobody a file: each sends it once. */
public interface Sender {
    /** Keeps its unfinished uploads apart from those of others. */
    String name();

    /** Returns those of the stored files that it need not send, and lets it use them. */
    Set<String> claim(List<String> hashes);

    /** It has sent them. */
    void keep(List<String> hashes);
}
