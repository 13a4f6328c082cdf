package dev.dunlin.protocol;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.api.JobSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A placeholder for what other tasks have yielded: {@code {step.key}}, or {@code {step.key:file}}.
 *
 * @param asFile whether it stands for the name of a file that has the values, one on each line
 */
public record Reference(String step, String key, boolean asFile) {
    private static final String AS_FILE = ":file";
    private static final Pattern FORM =
            Pattern.compile("([A-Za-z_][\\w-]{0,99})\\.(" + TaskValues.KEY.pattern() + ")(" + AS_FILE + ")?");

    /** @param text what stands between the braces */
    public static Optional<Reference> parse(String text) {
        Matcher parts = FORM.matcher(text);
        return parts.matches()
                ? Optional.of(new Reference(parts.group(1), parts.group(2), parts.group(3) != null))
                : Optional.empty();
    }

    /** One for each task that is waited for. Refuses if one of them has none. */
    public List<String> valuesIn(Provisions provisions) {
        List<String> found = new ArrayList<>();
        for (Provisions.Source source : provisions.of(step)) {
            Map<String, String> values = source.products().values();
            String value = values.get(key);
            if (value == null) {
                throw badInput("It needs " + this + ", but task " + source.task() + " of the step '" + step
                        + "' gave no value '" + key + "'"
                        + (values.isEmpty() ? "." : ", only " + String.join(", ", values.keySet()) + "."));
            }
            JobSpec.checkText("The value " + this, value);
            found.add(value);
        }
        return found;
    }

    @Override
    public String toString() {
        return "{" + step + "." + key + (asFile ? AS_FILE : "") + "}";
    }
}
