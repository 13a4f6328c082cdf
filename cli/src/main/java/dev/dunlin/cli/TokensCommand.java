package dev.dunlin.cli;

import dev.dunlin.api.Credential;
import dev.dunlin.cli.show.Table;
import dev.dunlin.cli.show.Terminal;
import dev.dunlin.client.http.AccountsApi;
import dev.dunlin.protocol.text.Words;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "tokens",
        header = "List, create or revoke tokens.",
        description = "The list has logins, invitations and agents' credentials too. Administrators see everyone's.")
final class TokensCommand implements Callable<Integer> {
    @Mixin
    JsonOption json;

    @Override
    public Integer call() {
        json.list(
                PoolAccess.askAccounts(AccountsApi::credentials),
                "There are no tokens. Make one with 'dunlin tokens create'.",
                new Table<Credential>()
                        .text("ID", Credential::id)
                        .text("KIND", Credential::kind)
                        .text("USER", Credential::user)
                        .text("GROUP", Credential::group)
                        .text("CREATED", token -> Words.time(token.createdAtMillis()))
                        .text(
                                "EXPIRES",
                                token -> token.expiresAtMillis() == null ? null : Words.time(token.expiresAtMillis()))
                        .number("USES LEFT", Credential::usesLeft)
                        .text("LABEL", Credential::label));
        return Main.SUCCESS;
    }

    @Command(name = "create", header = "Print a new token, for DUNLIN_TOKEN. It cannot be shown again.")
    void create(
            @Parameters(arity = "0..1", paramLabel = "LABEL", defaultValue = "", description = "What it is for.")
                    String label,
            @Option(names = "--user", paramLabel = "NAME", description = "For whom it acts (default: you).") @Nullable
                    String user) {
        Terminal.print(
                PoolAccess.askAccounts(api -> api.createToken(label, user)).secret());
    }

    @Command(name = "revoke", header = "Revoke a token, and close all that is open with it.")
    void revoke(@Parameters(paramLabel = "ID", description = "Its id in the list.") String id) {
        PoolAccess.changeAccounts(api -> api.revoke(id));
    }
}
