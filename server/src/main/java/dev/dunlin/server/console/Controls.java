package dev.dunlin.server.console;

import static j2html.TagCreator.button;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.form;
import static j2html.TagCreator.h2;
import static j2html.TagCreator.iff;
import static j2html.TagCreator.input;
import static j2html.TagCreator.label;
import static j2html.TagCreator.option;
import static j2html.TagCreator.select;
import static j2html.TagCreator.small;
import static j2html.TagCreator.span;
import static j2html.TagCreator.textarea;

import j2html.tags.DomContent;
import j2html.tags.specialized.ButtonTag;
import j2html.tags.specialized.FormTag;
import j2html.tags.specialized.InputTag;
import j2html.tags.specialized.SelectTag;
import j2html.tags.specialized.TextareaTag;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Forms, their fields, and the dialogs that hold them. */
final class Controls {
    private Controls() {}

    /** A form whose outcome shows as a notice. */
    static FormTag post(String address, @Nullable DomContent... content) {
        return form(content)
                .withMethod("post")
                .withAction(address)
                .attr("hx-post", address)
                .attr("hx-target", "#notice")
                .attr("hx-sync", "this:drop");
    }

    /** A form that shows within itself why it was refused, so that nothing typed is lost. */
    static FormTag sheet(String address, DomContent buttons, @Nullable DomContent... fields) {
        return post(
                        address,
                        each(fields),
                        div().withClass("outcome").withData("keep", ""),
                        div(buttons).withClass("buttons"))
                .withClass("sheet")
                .attr("hx-target", "find .outcome");
    }

    static DomContent action(String address, String name) {
        return post(address, button(name)).withId("do-" + address);
    }

    /** A button, and the form that it opens. */
    static DomContent dialog(
            String id,
            ButtonTag opener,
            String title,
            String address,
            ButtonTag submit,
            @Nullable DomContent... fields) {
        return popup(id, opener, title, sheet(address, each(closer(id), submit), fields));
    }

    static DomContent popup(String id, ButtonTag opener, String title, DomContent... content) {
        return div(
                        opener.withType("button").attr("popovertarget", id),
                        div(h2(title), each(content))
                                .withId(id)
                                .attr("popover", "auto")
                                .attr("role", "dialog")
                                .attr("aria-label", title))
                .withId("open-" + id)
                .withClass("opener");
    }

    static DomContent closer(String id) {
        return button("Close").withType("button").attr("popovertarget", id).attr("popovertargetaction", "hide");
    }

    static ButtonTag primary(String name) {
        return button(name).withClass("primary");
    }

    static ButtonTag danger(String name) {
        return button(name).withClass("danger");
    }

    /** For the rows of tables. */
    static ButtonTag quiet(String name) {
        return button(name).withClass("quiet");
    }

    static DomContent field(String name, DomContent control) {
        return field(name, control, "");
    }

    static DomContent field(String name, DomContent control, String hint) {
        return label(span(name), control, iff(!hint.isEmpty(), small(hint))).withClass("field");
    }

    static DomContent row(DomContent... fields) {
        return div(fields).withClass("fields");
    }

    static InputTag line(String name) {
        return input().withName(name)
                .attr("autocomplete", "off")
                .attr("autocapitalize", "none")
                .attr("spellcheck", "false");
    }

    static InputTag line(String name, @Nullable Object value) {
        return line(name).withValue(Objects.toString(value, ""));
    }

    static InputTag whole(String name, Object value) {
        return line(name, value).withType("number");
    }

    static InputTag password(String name, String purpose) {
        return input().withName(name).withType("password").attr("autocomplete", purpose);
    }

    static TextareaTag lines(String name, int rows) {
        return textarea()
                .withName(name)
                .attr("rows", rows)
                .attr("spellcheck", "false")
                .attr("autocapitalize", "none");
    }

    static SelectTag choice(String name, List<?> choices, @Nullable Object chosen) {
        return select(each(
                        choices,
                        each -> option(each.toString())
                                .withValue(each.toString())
                                .withCondSelected(each.equals(chosen))))
                .withName(name);
    }

    static DomContent hidden(String name, Object value) {
        return input().withType("hidden").withName(name).withValue(value.toString());
    }

    /** Fields that narrow a list. The state and the order stay as they are. */
    static DomContent filter(Address here, Map<String, String> labels) {
        return form(
                        each(here.query().entrySet().stream()
                                .filter(kept -> !labels.containsKey(kept.getKey())
                                        && !kept.getKey().equals("offset"))
                                .map(kept -> hidden(kept.getKey(), kept.getValue()))),
                        each(
                                new TreeMap<>(labels),
                                (name, label) -> line(name, here.query().get(name))
                                        .withType("search")
                                        .withPlaceholder(label)
                                        .attr("aria-label", label)),
                        button("Filter"))
                .withAction(here.path())
                .withId("filter")
                .withClass("filter")
                .attr("role", "search");
    }
}
