package dev.dunlin.protocol;

import dev.dunlin.api.JobSpec;
import dev.dunlin.protocol.files.FilePlan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How an agent tells the scheduler which large files it has, and how fast it gets others. A key stands for one file, or
 * for all that a step has made.
 */
public final class Holdings {
    /** The fact that lists them, each as {@code KEY=BYTES}. */
    public static final String FACT = "cachedFiles";

    /** The fact for bytes a second from the server. */
    public static final String BANDWIDTH = "fileBandwidth";

    /** How many facts those are. */
    public static final int FACTS = 2;

    /** Less takes too little time to decide a placement, or to measure a link by. */
    public static final long LEAST_BYTES = 1 << 20;

    private static final int MOST_KEYS = 64;
    private static final Pattern ITEM = Pattern.compile("(.+)=(\\d{1,15})");

    /**
     * What each task of a job is given, as far as that is known when it is submitted.
     *
     * @param files the sizes of the largest, by key
     * @param steps whose files it gets
     */
    public record Needs(Map<String, Long> files, List<String> steps) {
        /** Null if there is nothing to be close to. */
        public static @Nullable Needs of(JobSpec work) {
            if (work.java() != null || !work.options().staging().stagesFiles()) {
                return null;
            }
            Map<String, Long> sizes = new HashMap<>();
            new FilePlan(work).common().forEach(file -> sizes.put(keyOfFile(file.hash()), file.size()));
            Needs needs = new Needs(
                    largest(sizes),
                    work.step() == null
                            ? List.of()
                            : work.step().after().stream().limit(MOST_KEYS).toList());
            return needs.files.isEmpty() && needs.steps.isEmpty() ? null : needs;
        }
    }

    private Holdings() {}

    /** Too short to ask for the file by. */
    public static String keyOfFile(String hash) {
        return hash.substring(0, 12);
    }

    public static String keyOfStep(long job, String step) {
        return job + "/" + step;
    }

    private static Map<String, Long> largest(Map<String, Long> sizes) {
        return sizes.entrySet().stream()
                .filter(size -> size.getValue() >= LEAST_BYTES)
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .limit(MOST_KEYS)
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, (one, same) -> one, TreeMap::new));
    }

    public static List<String> write(Map<String, Long> sizes) {
        return largest(sizes).entrySet().stream()
                .map(size -> size.getKey() + "=" + size.getValue())
                .toList();
    }

    public static Map<String, Long> read(Map<String, Object> facts) {
        if (!(facts.get(FACT) instanceof List<?> items)) {
            return Map.of();
        }
        Map<String, Long> sizes = new HashMap<>();
        for (Object item : items) {
            Matcher parts = ITEM.matcher(item.toString());
            if (parts.matches()) {
                sizes.put(parts.group(1), Long.parseLong(parts.group(2)));
            }
        }
        return sizes;
    }
}
