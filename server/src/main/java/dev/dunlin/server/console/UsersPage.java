package dev.dunlin.server.console;

import static j2html.TagCreator.div;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.iff;
import static j2html.TagCreator.p;
import static j2html.TagCreator.section;
import static j2html.TagCreator.strong;
import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.Limits;
import dev.dunlin.api.Role;
import dev.dunlin.api.User;
import dev.dunlin.server.access.UserControl;
import dev.dunlin.server.http.Access;
import dev.dunlin.server.http.Gate;
import dev.dunlin.server.http.Searches;
import dev.dunlin.server.http.WebServer;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import j2html.tags.DomContent;
import j2html.tags.specialized.ButtonTag;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Users and their roles, for administrators. */
final class UsersPage implements WebServer.Routes {
    private static final String ONE = Address.USERS + "/{user}/";

    private final UserControl users;

    UsersPage(Services services) {
        users = services.users();
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get(Address.USERS, Page.handler(this::page), Access.ADMIN_LIST);
        routes.post(Address.USERS, this::add, Access.ADMIN);
        routes.post(ONE + "set-role", this::setRole, Access.ADMIN);
        routes.post(ONE + "set-password", this::setPassword, Access.USER_AUDITED);
        routes.post(ONE + "remove", this::remove, Access.ADMIN);
    }

    private void add(Context context) throws IOException {
        Form form = Form.read(context);
        User user = users.add(
                form.text("name"),
                form.choice("role", Role.values()),
                form.exact("password").isEmpty() ? null : form.exact("password"));
        Answers.done(context, "Added " + user.name() + ".", Address.USERS);
    }

    private void setRole(Context context) throws IOException {
        Role role = Form.read(context).choice("role", Role.values());
        Gate.outliveToken(context);
        Answers.done(
                context,
                "Changed the role of "
                        + users.setRole(context.pathParam("user"), role).name() + ".",
                Address.USERS);
    }

    private void setPassword(Context context) throws IOException {
        Form form = Form.read(context, Limits.LOGIN_BYTES);
        String current = form.exact("current-password");
        User user = users.setPassword(
                Gate.caller(context),
                context.pathParam("user"),
                form.exact("password"),
                current.isEmpty() ? null : current,
                context.ip());
        Answers.done(
                context, "Set the password of " + user.name() + ", and ended their other logins.", Address.ACCOUNT);
    }

    private void remove(Context context) {
        Gate.outliveToken(context);
        Answers.done(
                context, "Removed " + users.remove(context.pathParam("user")).name() + ".", Address.USERS);
    }

    private Page page(Context context) {
        Address here = Address.of(context);
        int offset = Searches.offset(context);
        String part = requireNonNullElse(Searches.text(context, "name"), "");
        List<User> all = users.users().stream()
                .filter(user -> user.name().contains(part))
                .toList();
        List<User> shown = all.stream().skip(offset).limit(Table.PAGE_ROWS).toList();
        return Page.still(
                "Users",
                Address.USERS,
                Parts.heading(
                        null,
                        h1("Users"),
                        Controls.dialog(
                                "add-user",
                                Controls.primary("Add a user"),
                                "Add a user",
                                Address.USERS,
                                Controls.primary("Add"),
                                Controls.row(
                                        Controls.field(
                                                "Name",
                                                Controls.line("name")
                                                        .isRequired()
                                                        .isAutofocus()),
                                        Controls.field(
                                                "Role", Controls.choice("role", List.of(Role.values()), Role.USER))),
                                Controls.field(
                                        "Password",
                                        Controls.password("password", "new-password"),
                                        "At least " + Limits.LEAST_PASSWORD_CHARS
                                                + " characters. Without one, the user needs a token."))),
                div(Controls.filter(here, Map.of("name", "Name"))).withClass("toolbar"),
                section(
                                new Table<User>(user -> "user-" + user.name())
                                        .column("User", user -> strong(user.name()))
                                        .column("Role", User::role)
                                        .column("Password", user -> user.hasPassword() ? "set" : Parts.muted("none"))
                                        .minor()
                                        .column(
                                                "Work",
                                                user -> Parts.to(
                                                        Address.of(Address.JOBS).with("user", user.name()), "Jobs"))
                                        .minor()
                                        .actions(UsersPage::actions)
                                        .of(shown),
                                Table.pager(here, offset, shown.size(), offset + shown.size() < all.size(), (long)
                                        all.size()))
                        .withClass("card"));
    }

    private static String address(String user, String action) {
        return Address.USERS + "/" + Address.encode(user) + "/" + action;
    }

    private static DomContent actions(User user) {
        String name = user.name();
        return div(
                        Controls.dialog(
                                "role-" + name,
                                Controls.quiet("Role"),
                                "The role of " + name,
                                address(name, "set-role"),
                                Controls.primary("Save"),
                                Controls.field(
                                        "Role",
                                        Controls.choice("role", List.of(Role.values()), user.role()),
                                        "Administrators see and control everyone's work.")),
                        password(Controls.quiet("Password"), name, false),
                        Controls.dialog(
                                "remove-" + name,
                                Controls.quiet("Remove"),
                                "Remove " + name + "?",
                                address(name, "remove"),
                                Controls.danger("Remove"),
                                p("Their tokens, invitations and agents' credentials go too. Their jobs stay.")))
                .withClass("actions");
    }

    static DomContent password(ButtonTag opener, String user, boolean needsCurrent) {
        return Controls.dialog(
                "password-" + user,
                opener,
                "Set the password of " + user,
                address(user, "set-password"),
                Controls.primary("Save"),
                Controls.line("user", user).attr("autocomplete", "username").isHidden(),
                iff(
                        needsCurrent,
                        Controls.field(
                                "Current password",
                                Controls.password("current-password", "current-password")
                                        .isRequired())),
                Controls.field(
                        "New password",
                        Controls.password("password", "new-password").isRequired(),
                        "At least " + Limits.LEAST_PASSWORD_CHARS + " characters."));
    }
}
