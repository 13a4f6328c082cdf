package dev.dunlin.protocol;

import dev.dunlin.api.Limits;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;

/** Suggests what a misspelt name was meant to be. */
public final class Spelling {
    private Spelling() {}

    /** A sentence with a space before it, or nothing if no name is close. */
    public static String hint(String typed, Collection<String> names) {
        if (names.contains(typed)) {
            return "";
        }
        return names.stream()
                .filter(name -> distance(typed, name) <= Math.max(1, Math.min(name.length() / 3, 3)))
                .min(Comparator.comparingInt(name -> distance(typed, name)))
                .map(name -> " Did you mean '" + name + "'?")
                .orElse("");
    }

    /** Letters to add, drop, change or swap. Letter case is free. */
    private static int distance(String typed, String name) {
        if (Math.abs(typed.length() - name.length()) > 3 || name.length() > Limits.NAME_CHARS) {
            return Integer.MAX_VALUE;
        }
        String a = typed.toLowerCase(Locale.ROOT);
        String b = name.toLowerCase(Locale.ROOT);
        int[][] edits = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    edits[i][j] = i + j;
                    continue;
                }
                int change = edits[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                boolean swapped =
                        i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1);
                edits[i][j] = Math.min(
                        Math.min(edits[i - 1][j], edits[i][j - 1]) + 1,
                        swapped ? Math.min(change, edits[i - 2][j - 2] + 1) : change);
            }
        }
        return edits[a.length()][b.length()];
    }
}
