package dev.dunlin.api;

/** @param command the line that joins a machine to the pool. It holds the secret. */
public record Invitation(Token token, String command) {
    @Override
    public String toString() {
        return token.toString();
    }
}
