package dev.dunlin.client.files;

/** Is told how far a transfer is, often, on the thread that does it. */
public interface FileProgress {
    FileProgress NONE = (action, doneBytes, totalBytes) -> {};

    /** @param action such as "Sending" */
    void show(String action, long doneBytes, long totalBytes);
}
