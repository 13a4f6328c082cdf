package dev.dunlin.protocol;

import static dev.dunlin.api.DunlinException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Limits;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** The form of the values that a task yields. */
public final class TaskValues {
    static final Pattern KEY = Pattern.compile("[A-Za-z_][\\w.-]{0,99}");

    private TaskValues() {}

    /** Reads key=value lines. Blank lines are passed over, and of two values for a key the later counts. */
    public static Map<String, String> parse(byte[] bytes) {
        Limits.checkBytes("The file", bytes.length, Limits.VALUES_BYTES);
        Map<String, String> values = new LinkedHashMap<>();
        String[] lines = text(bytes).replaceFirst("^\uFEFF", "").split("\r?\n", -1);
        for (int i = 0; i < lines.length; i++) {
            if (lines[i].isBlank()) {
                continue;
            }
            String[] parts = lines[i].split("=", 2);
            if (parts.length < 2 || !KEY.matcher(parts[0]).matches()) {
                throw badInput(
                        "Line " + (i + 1)
                                + " is not key=value, with a key of up to 100 letters, digits, _, . and - that starts with a letter or _.");
            }
            JobSpec.checkText("Line " + (i + 1), parts[1]);
            values.put(parts[0], parts[1]);
        }
        return values;
    }

    private static String text(byte[] bytes) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw badInput("The file is not UTF-8.");
        }
    }
}
