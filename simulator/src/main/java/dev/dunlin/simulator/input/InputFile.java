package dev.dunlin.simulator.input;

import static dev.dunlin.api.DunlinException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dunlin.api.DunlinException;
import dev.dunlin.protocol.wire.IoErrors;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.zip.GZIPInputStream;
import tools.jackson.core.JacksonException;

/** A text file, which may be gzipped whatever its name. */
final class InputFile {
    private static final int BUFFER_BYTES = 1 << 16;

    private InputFile() {}

    /** Hands over each line, stripped. A refusal from the reader gains the file's name and the line's number. */
    static void eachLine(Path file, Consumer<String> reader) {
        int number = 0;
        try (InputStream raw = Files.newInputStream(file);
                BufferedReader lines = new BufferedReader(new InputStreamReader(unzipped(raw), UTF_8), BUFFER_BYTES)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                number++;
                if (line.indexOf('\0') >= 0) {
                    throw badInput("This is not plain text. Save it as UTF-8, gzipped or not.");
                }
                reader.accept((line.startsWith("\uFEFF") ? line.substring(1) : line).strip());
            }
        } catch (DunlinException e) {
            throw badInput(file + ", line " + number + ": " + e.getMessage());
        } catch (IOException e) {
            throw badInput("Cannot read " + file + ": " + IoErrors.describe(e) + ".");
        }
    }

    private static InputStream unzipped(InputStream raw) throws IOException {
        PushbackInputStream in = new PushbackInputStream(raw, 2);
        byte[] magic = in.readNBytes(2);
        in.unread(magic);
        return Arrays.equals(magic, new byte[] {0x1f, (byte) 0x8b}) ? new GZIPInputStream(in, BUFFER_BYTES) : in;
    }

    static String placeOf(JacksonException mistake, Path file) {
        return file
                + (mistake.getLocation() == null
                        ? ""
                        : ", line " + mistake.getLocation().getLineNr());
    }
}
