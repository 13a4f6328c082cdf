package dev.dunlin.protocol;

import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** Reads a list that is ordered by task number, a page at a time. */
public final class Pages {
    public interface Reader<T> {
        /** Fewer than {@code limit} only at the end of the list. */
        List<T> read(int firstTask, int limit);
    }

    private Pages() {}

    /** At most {@code most} items, from the task {@code first} on. A page is read only when the stream reaches it. */
    public static <T> Stream<T> of(int first, long most, int pageSize, ToIntFunction<T> task, Reader<T> reader) {
        Iterator<T> items = new Iterator<>() {
            private Iterator<T> page = Collections.emptyIterator();
            private long next = first;
            private long left = most;

            @Override
            public boolean hasNext() {
                if (!page.hasNext() && left > 0 && next <= Integer.MAX_VALUE) {
                    int limit = (int) Math.min(left, pageSize);
                    List<T> read = reader.read((int) next, limit);
                    left = read.size() < limit ? 0 : left - limit;
                    next = read.isEmpty() ? next : task.applyAsInt(read.get(read.size() - 1)) + 1L;
                    page = read.iterator();
                }
                return page.hasNext();
            }

            @Override
            public T next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                return page.next();
            }
        };
        var unused = items.hasNext(); // a list that cannot be read is refused here, before anything is written of it
        return StreamSupport.stream(Spliterators.spliteratorUnknownSize(items, Spliterator.ORDERED), false);
    }
}
