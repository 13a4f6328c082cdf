package dev.dunlin.cli;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.api.CpuRange;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** The value of {@code --cpus}. With a range, the count is its lowest. */
record Cpus(double count, @Nullable CpuRange range) {
    static final Cpus ONE = new Cpus(1, null);

    static final class Converter implements CommandLine.ITypeConverter<Cpus> {
        @Override
        public Cpus convert(String text) {
            return Main.convert(Cpus::parse, text);
        }
    }

    static Cpus parse(String text) {
        Matcher range = Pattern.compile("(\\d{1,9}) *- *(\\d{1,9})").matcher(text.strip());
        if (range.matches()) {
            int min = Integer.parseInt(range.group(1));
            return new Cpus(min, new CpuRange(min, Integer.parseInt(range.group(2))));
        }
        try {
            return new Cpus(new BigDecimal(text.strip()).doubleValue(), null);
        } catch (NumberFormatException e) {
            throw badInput("'" + text + "' is neither a number such as 2 or 0.5, nor a range such as 2-16.");
        }
    }
}
