package dev.dunlin.server.access;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.api.Limits;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.text.Normalizer;
import java.util.HexFormat;
import java.util.concurrent.Semaphore;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** Salted, slow hashes. Each names its own cost, so the cost can rise without locking anyone out. */
final class Passwords {
    private static final String ALGORITHM = "PBKDF2WithHmacSHA512";
    private static final int ITERATIONS = 210_000;
    private static final int SALT_BYTES = 16;
    private static final int KEY_BYTES = 64;

    /** Takes as long to check as any other, and matches nothing. */
    static final String NONE = format(new byte[SALT_BYTES], new byte[KEY_BYTES]);

    /** However many log in at once, the engine keeps the other CPUs. */
    private static final Semaphore TURN = new Semaphore(1, true);

    private Passwords() {}

    static String hash(String password) {
        if (password.length() < Limits.LEAST_PASSWORD_CHARS || password.length() > Limits.PASSWORD_CHARS) {
            throw badInput("A password must have " + Limits.LEAST_PASSWORD_CHARS + " to " + Limits.PASSWORD_CHARS
                    + " characters.");
        }
        byte[] salt = new byte[SALT_BYTES];
        new SecureRandom().nextBytes(salt);
        return format(salt, derive(ALGORITHM, ITERATIONS, salt, password));
    }

    static boolean matches(String password, String hash) {
        String[] parts = hash.split(":", -1);
        HexFormat hex = HexFormat.of();
        return MessageDigest.isEqual(
                derive(parts[0], Integer.parseInt(parts[1]), hex.parseHex(parts[2]), password), hex.parseHex(parts[3]));
    }

    private static String format(byte[] salt, byte[] key) {
        return ALGORITHM + ":" + ITERATIONS + ":" + HexFormat.of().formatHex(salt) + ":"
                + HexFormat.of().formatHex(key);
    }

    private static byte[] derive(String algorithm, int iterations, byte[] salt, String password) {
        // Keyboards differ in how they compose the same letter.
        char[] text = Normalizer.normalize(password, Normalizer.Form.NFKC).toCharArray();
        TURN.acquireUninterruptibly();
        try {
            return SecretKeyFactory.getInstance(algorithm)
                    .generateSecret(new PBEKeySpec(text, salt, iterations, KEY_BYTES * Byte.SIZE))
                    .getEncoded();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This Java runtime cannot compute " + algorithm, e);
        } finally {
            TURN.release();
        }
    }
}
