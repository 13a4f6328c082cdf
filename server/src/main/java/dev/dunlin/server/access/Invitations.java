package dev.dunlin.server.access;

import static dev.dunlin.api.DunlinException.badInput;
import static dev.dunlin.api.DunlinException.notAllowed;
import static java.util.Objects.requireNonNull;

import dev.dunlin.api.Credential;
import dev.dunlin.api.Invitation;
import dev.dunlin.api.Limits;
import dev.dunlin.api.Options;
import dev.dunlin.api.Role;
import dev.dunlin.api.Scheduling;
import dev.dunlin.api.Token;
import dev.dunlin.core.fleet.Agent;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.ShellSyntax;
import dev.dunlin.protocol.wire.Endpoint;
import dev.dunlin.protocol.wire.Secrets;
import dev.dunlin.store.Accounts;
import dev.dunlin.store.Keyring;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Invites agents, and trades invitations for agents' own credentials. */
public final class Invitations {
    public static final Duration DEFAULT_LIFE = Duration.ofHours(1);

    private final UserControl users;
    private final Keyring keyring;
    private final Supplier<List<URI>> addresses;

    /** @param addresses of all of the pool's servers */
    public Invitations(UserControl users, Keyring keyring, Supplier<List<URI>> addresses) {
        this.users = users;
        this.keyring = keyring;
        this.addresses = addresses;
    }

    public Invitation invite(Caller caller, @Nullable String group, long lifeMillis, int uses) {
        if (group != null) {
            Options.checkGroup(group);
        }
        checkLife(lifeMillis);
        if (uses < 1 || uses > Limits.INVITATION_USES) {
            throw badInput(
                    "An invitation's uses must be between 1 and " + Limits.INVITATION_USES + ", not " + uses + ".");
        }
        return users.change((round, accounts) -> {
            if (group != null && !caller.admin() && !allows(round.scheduling(), group, caller.user())) {
                throw notAllowed("You are not allowed on the group '" + group + "'.");
            }
            accounts.removeExpired(System.currentTimeMillis());
            UserControl.checkRoom(accounts, caller.user(), Credential.Kind.INVITATION);
            return issue(accounts, caller.user(), group, lifeMillis, uses);
        });
    }

    static void checkLife(long millis) {
        if (millis < 1 || millis > Duration.ofDays(Limits.INVITATION_DAYS).toMillis()) {
            throw badInput("An invitation must expire within " + Limits.INVITATION_DAYS + " days, and not at once.");
        }
    }

    private static boolean allows(Scheduling settings, String group, String user) {
        var allowed = settings.groups().get(group);
        return allowed == null || allowed.contains(user);
    }

    /** For a server that starts, and may stand by. */
    public Invitation inviteAtStart(Caller owner, int uses) {
        return keyring.use(accounts -> {
            accounts.addUser(owner.user(), Role.ADMIN, null);
            accounts.removeExpired(System.currentTimeMillis());
            return issue(accounts, owner.user(), null, DEFAULT_LIFE.toMillis(), uses);
        });
    }

    private Invitation issue(Accounts accounts, String user, @Nullable String group, long lifeMillis, int uses) {
        String secret = Secrets.fresh();
        long now = System.currentTimeMillis();
        Credential credential = new Credential(
                Secrets.id(secret), Credential.Kind.INVITATION, user, "", group, now, now + lifeMillis, uses);
        accounts.add(Secrets.hash(secret), credential);
        return new Invitation(
                new Token(credential, secret),
                ShellSyntax.display(
                        List.of("dunlin", "agent", "--join", Endpoint.format(addresses.get()), "--token", secret)));
    }

    /** An invitation that is used up stays until it expires, so that a request whose reply was lost can be repeated. */
    public Credential join(Caller invited, String name, String secret) {
        AgentProfile.checkName(name);
        Secrets.check(secret);
        if (name.matches("local-\\d+")) {
            throw badInput("Names such as '" + name + "' are for the agents of 'dunlin run'. Choose another --name.");
        }
        return users.change((round, accounts) -> {
            Credential invitation = accounts.withId(invited.credential().id())
                    .orElseThrow(() -> notAllowed("The invitation was revoked."));
            if (!invitation.label().isEmpty() && !invitation.label().equals(name)) {
                throw notAllowed("The invitation is only for an agent named '" + invitation.label() + "'.");
            }
            Optional<Credential> holder = accounts.ofAgent(name);
            Optional<Credential> sameSecret = accounts.withId(Secrets.id(secret));
            if (holder.isPresent() && holder.equals(sameSecret)) {
                return holder.get();
            }
            if (requireNonNull(invitation.usesLeft()) <= 0) {
                throw notAllowed("The invitation is used up. Ask for another from 'dunlin agents invite'.");
            }
            if (holder.isPresent()) {
                throw badInput("An agent named '" + name
                        + "' has joined already. Choose another --name, or free it with 'dunlin agents revoke " + name
                        + "'.");
            }
            if (round.pool().agents().stream()
                    .anyMatch(agent -> agent.name().equals(name) && keepsName(agent, invited))) {
                throw badInput("Another agent named '" + name + "' is in the pool. Choose another --name.");
            }
            if (sameSecret.isPresent()) {
                throw badInput("The agent needs a secret of its own.");
            }
            Credential credential = new Credential(
                    Secrets.id(secret),
                    Credential.Kind.AGENT,
                    invitation.user(),
                    name,
                    invitation.group(),
                    System.currentTimeMillis(),
                    null,
                    null);
            accounts.spendUse(invitation.id());
            accounts.add(Secrets.hash(secret), credential);
            return credential;
        });
    }

    /** One that uses a home's token has no credential to hold its name while it is out of reach, as after a restart. */
    private static boolean keepsName(Agent agent, Caller invited) {
        return agent.connected()
                || (agent.member()
                        && invited.role() != Role.ADMIN
                        && !List.of(invited.user()).equals(agent.profile().users()));
    }
}
