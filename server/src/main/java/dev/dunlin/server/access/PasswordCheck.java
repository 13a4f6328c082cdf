package dev.dunlin.server.access;

import static dev.dunlin.api.DunlinException.notAllowed;

import dev.dunlin.api.DunlinException;
import dev.dunlin.api.Limits;
import dev.dunlin.api.Options;
import dev.dunlin.protocol.wire.Secrets;
import dev.dunlin.store.Keyring;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks passwords. A name that no user has gets the same answers as one that a user has, in the same time. */
final class PasswordCheck {
    private static final Logger LOG = LoggerFactory.getLogger(PasswordCheck.class);

    private final Keyring keyring;
    private final long startNanos = System.nanoTime();
    private final Throttle byUser = new Throttle(Limits.FAILED_LOGINS_BY_USER, Duration.ofMinutes(1), Secrets.fresh());
    private final Throttle bySource =
            new Throttle(Limits.FAILED_LOGINS_BY_SOURCE, Duration.ofSeconds(15), Secrets.fresh());

    PasswordCheck(Keyring keyring) {
        this.keyring = keyring;
    }

    /** Returns the stored hash that the password matches. */
    String check(String user, String password, String source) {
        Options.checkUser(user);
        Optional<String> hash = keyring.use(accounts -> accounts.passwordHash(user));
        String network = Networks.of(source);
        long now = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
        long waitMillis = bySource.charge(network, now);
        if (waitMillis == 0 && (waitMillis = byUser.charge(user, now)) > 0) {
            bySource.refund(network);
        }
        if (waitMillis > 0) {
            throw notAllowed("Too many failed logins. Try again in " + Math.ceilDiv(waitMillis, 1000) + "s.");
        }
        if (!Passwords.matches(password, hash.orElse(Passwords.NONE))) {
            // An unknown name may be a password that was typed too early.
            LOG.warn("A login from {} as {} failed", source, hash.isPresent() ? user : "an unknown user");
            throw wrong();
        }
        bySource.refund(network);
        byUser.refund(user);
        return hash.orElseThrow();
    }

    static DunlinException wrong() {
        return notAllowed("The user's name or the password is wrong.");
    }
}
