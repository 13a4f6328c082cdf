package dev.dunlin.server.console;

import static j2html.TagCreator.a;
import static j2html.TagCreator.aside;
import static j2html.TagCreator.body;
import static j2html.TagCreator.button;
import static j2html.TagCreator.div;
import static j2html.TagCreator.document;
import static j2html.TagCreator.each;
import static j2html.TagCreator.footer;
import static j2html.TagCreator.head;
import static j2html.TagCreator.html;
import static j2html.TagCreator.iff;
import static j2html.TagCreator.img;
import static j2html.TagCreator.link;
import static j2html.TagCreator.main;
import static j2html.TagCreator.meta;
import static j2html.TagCreator.nav;
import static j2html.TagCreator.script;
import static j2html.TagCreator.small;
import static j2html.TagCreator.strong;
import static j2html.TagCreator.text;
import static j2html.TagCreator.title;

import dev.dunlin.server.access.Caller;
import j2html.tags.DomContent;
import j2html.tags.specialized.ButtonTag;

/** What is the same on every page. */
final class Frame {
    /** No part of htmx that needs eval or inline styles. A refused form shows why, so errors are swapped in too. */
    private static final String HTMX = """
            {"allowEval":false,"allowScriptTags":false,"includeIndicatorStyles":false,"attributesToSettle":[],\
            "historyEnabled":false,"disableInheritance":true,"defaultSettleDelay":0,"timeout":60000,\
            "responseHandling":[{"code":"204","swap":false},{"code":"...","swap":true}]}""";

    private Frame() {}

    static DomContent around(Page page, Caller caller) {
        return whole(
                page.title(),
                a("Skip to the content").withHref("#main").withClass("skip"),
                sidebar(page.section(), caller),
                main(page.view())
                        .withId("main")
                        .withTabindex(-1)
                        .attr("hx-get", "")
                        .attr("hx-trigger", "refresh")
                        .attr("hx-sync", "this:replace")
                        .attr("hx-ext", "morph")
                        .attr("hx-swap", "morph"),
                div("The server does not answer. This page may be out of date.")
                        .withId("stale")
                        .attr("role", "alert")
                        .isHidden(),
                div().withId("notice").attr("role", "status"));
    }

    /** For those who have not signed in. */
    static DomContent bare(String title, DomContent content) {
        return whole(title, main(brand(), div(content).withClass("card")).withClass("entrance"));
    }

    private static DomContent whole(String title, DomContent... content) {
        return each(
                document(),
                html(
                                head(
                                        meta().withCharset("utf-8"),
                                        meta().withName("viewport").withContent("width=device-width, initial-scale=1"),
                                        meta().withName("htmx-config").withContent(HTMX),
                                        title(title + " · Dunlin"),
                                        link().withRel("icon").withHref(Assets.address("icon.svg")),
                                        link().withRel("stylesheet").withHref(Assets.address("uplot.css")),
                                        link().withRel("stylesheet").withHref(Assets.address("console.css")),
                                        script().withSrc(Assets.address("htmx.js")),
                                        script().withSrc(Assets.address("uplot.js")),
                                        script().withSrc(Assets.address("console.js"))),
                                body(content))
                        .withLang("en"));
    }

    private static DomContent brand() {
        return a(img().withSrc(Assets.address("icon.svg")).withAlt(""), text("Dunlin"))
                .withHref(Address.HOME)
                .withClass("brand");
    }

    private static DomContent sidebar(String current, Caller caller) {
        return aside(
                brand(),
                nav(
                                entry(current, Address.HOME, Icon.OVERVIEW, "Overview"),
                                entry(current, Address.JOBS, Icon.JOBS, "Jobs"),
                                entry(current, Address.AGENTS, Icon.AGENTS, "Agents"),
                                entry(current, Address.FEDERATION, Icon.FEDERATION, "Federation"),
                                entry(current, Address.SUBMIT, Icon.PLUS, "Submit"),
                                entry(current, Address.PREDICTIONS, Icon.CLOCK, "Predictions"),
                                entry(current, Address.SCHEDULING, Icon.SCHEDULING, "Scheduling"),
                                entry(current, Address.USAGE, Icon.USAGE, "Usage"),
                                iff(caller.admin(), entry(current, Address.USERS, Icon.USERS, "Users")),
                                iff(caller.admin(), entry(current, Address.AUDIT, Icon.AUDIT, "Audit log")),
                                entry(current, Address.ACCOUNT, Icon.KEY, "Tokens"))
                        .attr("aria-label", "Console"),
                footer(
                        a(strong(caller.user()), small(caller.admin() ? "administrator" : "user"))
                                .withHref(Address.ACCOUNT)
                                .withClass("who"),
                        iconButton(Icon.THEME, "Switch between light and dark")
                                .withType("button")
                                .withId("theme"),
                        Controls.post(Address.SIGN_OUT, iconButton(Icon.SIGN_OUT, "Sign out"))));
    }

    private static DomContent entry(String current, String address, Icon icon, String name) {
        return a(icon.draw(), text(name)).withHref(address).condAttr(address.equals(current), "aria-current", "page");
    }

    private static ButtonTag iconButton(Icon icon, String meaning) {
        return button(icon.draw()).withClass("plain").withTitle(meaning).attr("aria-label", meaning);
    }
}
