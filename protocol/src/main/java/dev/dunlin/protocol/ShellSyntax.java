package dev.dunlin.protocol;

import static dev.dunlin.api.DunlinException.badInput;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Follows the quoting of a POSIX shell script, to expand a variable as one word at any point in it. */
public final class ShellSyntax {
    private static final Pattern PLAIN = Pattern.compile("[\\w@%+=:,./{}-]+");
    private static final Pattern HERE_DOCUMENT = Pattern.compile("<<-?[ \\t]*(['\"\\\\]?)(\\w[\\w.-]*)['\"]?");
    private static final Pattern CASE = Pattern.compile("case\\s");
    private static final Pattern BEFORE_COMMAND = Pattern.compile("(^|[;&|(){`\\n]|\\b(then|do|else))\\s*$");

    private enum Context {
        WORDS,
        /** Between case and esac, where a closing parenthesis ends a pattern and nothing else. */
        CASE,
        SINGLE_QUOTES,
        DOUBLE_QUOTES,
        BACKQUOTES,
        ARITHMETIC,
        COMMENT,
        HERE_DOCUMENT,
        LITERAL_HERE_DOCUMENT
    }

    private final Deque<Context> contexts = new ArrayDeque<>(List.of(Context.WORDS));
    private @Nullable Context comingDocument;
    private String documentEnd = "";
    private boolean atStart = true;
    private boolean afterBackslash;

    ShellSyntax() {}

    static String quote(String value) {
        return "'" + value.replace("'", "'\\''") + "'";
    }

    /** A command as one would type it. */
    public static String display(List<String> command) {
        return command.stream()
                .map(word -> PLAIN.matcher(word).matches() ? word : quote(word))
                .collect(Collectors.joining(" "));
    }

    /** The text that gives the variable's exact value after all that was read so far. */
    String expand(String variable) {
        String value = "${" + variable + "}";
        // A backslash must not escape the expansion. As before any brace, it goes outside quotes and stays inside.
        return switch (contexts.getFirst()) {
            case WORDS, CASE, BACKQUOTES, COMMENT -> (afterBackslash ? "\n" : "") + '"' + value + '"';
            case SINGLE_QUOTES -> "'\"" + value + "\"'";
            case DOUBLE_QUOTES, ARITHMETIC, HERE_DOCUMENT -> (afterBackslash ? "\\" : "") + value;
            case LITERAL_HERE_DOCUMENT ->
                throw badInput("A placeholder cannot stand in a quoted here-document. Write <<" + documentEnd + ".");
        };
    }

    void read(String text) {
        int position = 0;
        while (position < text.length()) {
            position += step(text, position);
        }
        afterBackslash = position > text.length();
        atStart = false;
    }

    /** Returns how many characters it consumed. */
    private int step(String text, int at) {
        char c = text.charAt(at);
        Context context = contexts.getFirst();
        return switch (context) {
            case SINGLE_QUOTES -> c == '\'' ? leave(1) : 1;
            case COMMENT -> c == '\n' ? leave(0) : 1;
            case DOUBLE_QUOTES -> c == '"' ? leave(1) : expansion(text, at);
            case ARITHMETIC -> c == ')' ? leave(1) : c == '(' ? enter(Context.ARITHMETIC, 1) : expansion(text, at);
            case HERE_DOCUMENT -> endsDocument(text, at) ? leave(1) : expansion(text, at);
            case LITERAL_HERE_DOCUMENT -> endsDocument(text, at) ? leave(1) : 1;
            case BACKQUOTES -> c == '`' ? leave(1) : words(text, at);
            case CASE -> text.startsWith("esac", at) && startsCommand(text, at) ? leave(4) : words(text, at);
            case WORDS -> c == ')' && contexts.size() > 1 ? leave(1) : words(text, at);
        };
    }

    private int words(String text, int at) {
        char c = text.charAt(at);
        if (c == '\'' || c == '"') {
            return enter(c == '"' ? Context.DOUBLE_QUOTES : Context.SINGLE_QUOTES, 1);
        }
        if (c == '(') {
            return enter(Context.WORDS, 1);
        }
        if (c == '#' && (at == 0 ? atStart : " \t\n;&|(".indexOf(text.charAt(at - 1)) >= 0)) {
            return enter(Context.COMMENT, 1);
        }
        if (c == 'c' && CASE.matcher(text).region(at, text.length()).lookingAt() && startsCommand(text, at)) {
            return enter(Context.CASE, 4);
        }
        if (text.startsWith("<<<", at)) {
            return 3;
        }
        if (c == '\n' && comingDocument != null) {
            contexts.push(comingDocument);
            comingDocument = null;
            return 0;
        }
        if (c == '<') {
            Matcher document = HERE_DOCUMENT.matcher(text).region(at, text.length());
            if (document.lookingAt()) {
                comingDocument = document.group(1).isEmpty() ? Context.HERE_DOCUMENT : Context.LITERAL_HERE_DOCUMENT;
                documentEnd = document.group(2);
                return document.end() - at;
            }
        }
        return expansion(text, at);
    }

    private static boolean startsCommand(String text, int at) {
        return BEFORE_COMMAND.matcher(text).region(0, at).find();
    }

    private int expansion(String text, int at) {
        if (text.startsWith("$((", at)) {
            contexts.push(Context.ARITHMETIC);
            return enter(Context.ARITHMETIC, 3);
        }
        if (text.startsWith("$(", at)) {
            return enter(Context.WORDS, 2);
        }
        char c = text.charAt(at);
        return c == '`' ? enter(Context.BACKQUOTES, 1) : c == '\\' ? 2 : 1;
    }

    private boolean endsDocument(String text, int at) {
        if (text.charAt(at) != '\n') {
            return false;
        }
        int end = text.indexOf('\n', at + 1);
        return end >= 0 && text.substring(at + 1, end).strip().equals(documentEnd);
    }

    private int enter(Context context, int consumed) {
        contexts.push(context);
        return consumed;
    }

    private int leave(int consumed) {
        contexts.pop();
        return consumed;
    }
}
