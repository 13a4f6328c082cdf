package dev.dunlin.api;

import static dev.dunlin.api.DunlinException.badInput;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Task numbers written as {@code 1-1000}, {@code 0-100:5} or {@code 1,4,7-9}. The ranges are sorted. */
public record IndexRanges(List<Range> ranges) {
    private static final Pattern RANGE = Pattern.compile("(\\d+)(?:\\s*-\\s*(\\d+)(?:\\s*:\\s*(\\d+))?)?");

    /** As a list, "1-10,000" would be eleven tasks. */
    private static final Pattern THOUSANDS = Pattern.compile("(?<!\\d)[1-9]\\d{0,2},0\\d\\d(?!\\d)");

    /** Both ends are included. */
    public record Range(int first, int last, int step) {
        public long size() {
            return ((long) last - first) / step + 1;
        }

        @Override
        public String toString() {
            return first == last ? Integer.toString(first) : first + "-" + last + (step == 1 ? "" : ":" + step);
        }
    }

    public static IndexRanges parse(String text) {
        if (THOUSANDS.matcher(text).find()) {
            throw badInput(
                    "'" + text + "' seems to have a comma inside a number. Commas separate ranges; write 1-10000.");
        }
        List<Range> ranges = new ArrayList<>();
        for (String part : text.split(",", -1)) {
            ranges.add(parseRange(part.strip()));
        }
        ranges.sort(Comparator.comparingInt(Range::first));
        for (int i = 1; i < ranges.size(); i++) {
            if (ranges.get(i).first() <= ranges.get(i - 1).last()) {
                throw badInput("The ranges " + ranges.get(i - 1) + " and " + ranges.get(i) + " overlap.");
            }
        }
        return new IndexRanges(List.copyOf(ranges));
    }

    private static Range parseRange(String text) {
        Matcher range = RANGE.matcher(text);
        if (!range.matches()) {
            throw badInput("'" + text + "' is not a range. Write it as 1-100, 0-100:5 or 1,4,7-9.");
        }
        int first = parseIndex(range.group(1));
        int last = range.group(2) == null ? first : parseIndex(range.group(2));
        int step = range.group(3) == null ? 1 : parseIndex(range.group(3));
        if (last < first) {
            throw badInput("The range '" + text + "' ends before it starts.");
        }
        if (step == 0) {
            throw badInput("The range '" + text + "' has a step of 0.");
        }
        return new Range(first, last - (last - first) % step, step);
    }

    private static int parseIndex(String digits) {
        try {
            return Integer.parseInt(digits);
        } catch (NumberFormatException e) {
            throw badInput("The index " + digits + " is over the limit of " + Integer.MAX_VALUE + ".");
        }
    }

    /** The index at this position, from 0. */
    public int get(long position) {
        long left = position;
        for (Range range : ranges) {
            if (left < range.size()) {
                return (int) (range.first() + left * range.step());
            }
            left -= range.size();
        }
        throw new IndexOutOfBoundsException(position);
    }

    public long size() {
        return ranges.stream().mapToLong(Range::size).sum();
    }

    @Override
    public String toString() {
        return ranges.stream().map(Range::toString).collect(Collectors.joining(","));
    }
}
