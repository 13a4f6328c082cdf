package dev.dunlin.cli;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.client.http.AccountsApi;
import dev.dunlin.protocol.Users;
import dev.dunlin.protocol.wire.Endpoint;
import dev.dunlin.protocol.wire.Home;
import dev.dunlin.protocol.wire.Pass;
import dev.dunlin.protocol.wire.Secrets;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How an agent gets in: with an invitation, with the credential that one gave it before, or with the home's token. */
final class Joining {
    @Option(
            names = "--join",
            paramLabel = "ADDRESSES",
            description =
                    "Join the pool at these servers, as 'dunlin agents invite' prints. Needed only the first time.")
    @Nullable
    String addresses;

    @Option(
            names = "--token",
            paramLabel = "SECRET",
            defaultValue = "${env:DUNLIN_TOKEN}",
            description = "The invitation, with --join (default: DUNLIN_TOKEN).")
    @Nullable
    String invitation;

    /** @param owner the user who answers for the agent */
    record Way(Supplier<Endpoint> locator, String owner) {}

    Way enter(Home home, String name) {
        Optional<Pass> saved = home.agentPass(name);
        if (addresses == null) {
            if (saved.isPresent()) {
                return with(home, saved.get());
            }
            home.checkConfiguredServer();
            return new Way(home::ownersServer, Users.ofThisProcess());
        }
        if (invitation == null || invitation.isBlank()) {
            throw badInput("--join needs --token. 'dunlin agents invite' prints the whole line.");
        }
        Endpoint pool = Endpoint.parse(addresses, invitation.strip(), false);
        String origin = Secrets.id(pool.token());
        // A service is started with the same line each time, long after its invitation has expired.
        if (saved.isPresent() && saved.get().origin().equals(origin)) {
            return with(home, saved.get());
        }
        String secret = Secrets.fresh();
        Pass pass = new Pass(
                Endpoint.format(pool.addresses()),
                secret,
                AccountsApi.at(pool).join(name, secret).user(),
                origin);
        home.saveAgentPass(name, pass);
        return with(home, pass);
    }

    private static Way with(Home home, Pass pass) {
        return new Way(() -> home.endpoint(pass), pass.user());
    }
}
