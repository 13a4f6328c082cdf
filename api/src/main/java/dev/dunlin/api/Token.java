package dev.dunlin.api;

/** A new token. This is the only time that its secret is shown. */
public record Token(Credential credential, String secret) {
    @Override
    public String toString() {
        return credential.toString();
    }
}
