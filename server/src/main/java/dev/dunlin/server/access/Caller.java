package dev.dunlin.server.access;

import static dev.dunlin.api.DunlinException.notAllowed;

import dev.dunlin.api.Credential;
import dev.dunlin.api.Role;
import dev.dunlin.protocol.StepIds;
import org.jspecify.annotations.Nullable;

/**
 * Who has sent a request, or opened a link. For an agent, the user and role are its owner's.
 *
 * @param task set if the caller is a task of an open job
 */
public record Caller(
        Credential credential, Role role, @Nullable Task task) {
    /** @param part the step that it belongs to */
    public record Task(long part, int task, int attempt) {
        public long job() {
            return StepIds.job(part);
        }
    }

    public Caller(Credential credential, Role role) {
        this(credential, role, null);
    }

    public String user() {
        return credential.user();
    }

    public boolean is(Credential.Kind kind) {
        return credential.kind() == kind;
    }

    /** Whether it may act as its user, which an agent, an invitation, a ticket or a task may not. */
    public boolean person() {
        return is(Credential.Kind.HOME) || is(Credential.Kind.LOGIN) || is(Credential.Kind.TOKEN);
    }

    public boolean admin() {
        return person() && role == Role.ADMIN;
    }

    public boolean actsFor(String owner) {
        return admin() || (person() && user().equals(owner));
    }

    public void checkOwns(long job, String owner) {
        if (!actsFor(owner)) {
            throw notAllowed(
                    "Job " + job + " is another user's. Only its owner and administrators may see or control it.");
        }
    }

    public void checkActsFor(String user) {
        if (!actsFor(user)) {
            throw notAllowed("Only administrators may act for another user.");
        }
    }
}
