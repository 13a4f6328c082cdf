package dev.dunlin.agent.facts;

import static dev.dunlin.api.DunlinException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dunlin.agent.process.Child;
import dev.dunlin.agent.process.LaunchException;
import dev.dunlin.agent.process.Launcher;
import dev.dunlin.api.Channel;
import dev.dunlin.api.DunlinException;
import dev.dunlin.api.Units;
import dev.dunlin.protocol.Attributes;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Runs an owner's script for the facts that it prints. */
final class Sensor {
    private static final int OUTPUT_BYTES = 64 << 10;
    private static final int PAUSE_MILLIS = 50;

    private final SensorSettings settings;
    private final Launcher launcher;
    private final Map<String, String> environment = new HashMap<>(System.getenv());

    Sensor(SensorSettings settings, String agent, Launcher launcher) {
        this.settings = settings;
        this.launcher = launcher;
        environment.keySet().removeIf(name -> name.startsWith("DUNLIN_")); // the token among them
        environment.put("DUNLIN_AGENT", agent);
    }

    /**
     * Nothing of the script outlives the call.
     *
     * @throws DunlinException with the reason why there are no facts
     */
    Map<String, Object> read(BooleanSupplier unwanted) {
        Printed printed = new Printed();
        try (Child child = launcher.launch(
                List.of(settings.script().toString()), Path.of("").toAbsolutePath(), environment)) {
            long giveUpAt = System.nanoTime() + settings.timeLimit().toNanos();
            while (child.exit() == null
                    && !printed.tooMuch()
                    && System.nanoTime() - giveUpAt < 0
                    && !unwanted.getAsBoolean()) {
                child.await(PAUSE_MILLIS, printed);
            }
            Child.Exit exit = child.exit();
            if (exit == null || !child.drained() || child.mayHaveSurvivors()) {
                child.stop(0, printed);
            }
            if (printed.tooMuch()) {
                throw badInput("It printed more than " + Units.formatBytes(OUTPUT_BYTES) + ".");
            }
            if (exit == null) {
                throw badInput("It ran past its time limit of "
                        + Units.formatMillis(settings.timeLimit().toMillis()) + ".");
            }
            if (exit.code() != 0) {
                throw badInput("It " + exit.describe() + "." + printed.lastComplaint());
            }
            return Attributes.sensed(printed.out.toString(UTF_8));
        } catch (LaunchException e) {
            throw badInput("It cannot start: " + e.getMessage() + ".");
        }
    }

    private static final class Printed implements Child.Sink {
        private final ByteArrayOutputStream out = new ByteArrayOutputStream();
        private final ByteArrayOutputStream err = new ByteArrayOutputStream();

        @Override
        public void write(Channel channel, ByteBuffer bytes) {
            if (!tooMuch()) {
                byte[] copy = new byte[bytes.remaining()];
                bytes.get(copy);
                (channel == Channel.STDOUT ? out : err).writeBytes(copy);
            }
        }

        boolean tooMuch() {
            return out.size() + err.size() > OUTPUT_BYTES;
        }

        String lastComplaint() {
            String text = err.toString(UTF_8).strip();
            return text.isEmpty() ? "" : " It said: " + text.substring(text.lastIndexOf('\n') + 1);
        }
    }
}
