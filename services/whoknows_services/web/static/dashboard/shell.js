// The dashboard's frame: the navigation, and the open project's status, kept up to date.

import { Outage, poll, Refusal, retrying } from "../common/api.js";
import { fill, h, redraw } from "../common/dom.js";
import { count } from "../common/format.js";
import { icon } from "../common/icons.js";
import { badge, brand, button, notice } from "../common/widgets.js";
import { mapView } from "../map/view.js";
import { createView } from "./create.js";
import { exportView } from "./export.js";
import { select } from "./forms.js";
import { heading } from "./heading.js";
import { importView } from "./import.js";
import { itemsView } from "./items.js";
import { labelersView } from "./labelers.js";
import { overviewView } from "./overview.js";
import { payView } from "./pay.js";
import { chosenQuestion, questionMenu } from "./questions.js";
import { reviewView } from "./review.js";
import { settingsView } from "./settings.js";
import { isManager } from "./signin.js";

const STATUS_MS = 1500;
const NEW = "new";
// A view takes a `ViewContext`, and gives what to show. Each has an icon of its own name.
const VIEWS = new Map([
  ["overview", ["Overview", overviewView]],
  ["map", ["Knowledge map", mapView]],
  ["labelers", ["Labelers", labelersView]],
  ["pay", ["Pay", payView]],
  ["review", ["Review", reviewView]],
  ["items", ["Items", itemsView]],
  ["import", ["Import", importView]],
  ["export", ["Export", exportView]],
  ["settings", ["Settings", settingsView]],
]);

// These views show the figures of one question at a time.
const BY_QUESTION = ["overview", "map", "labelers"];

/** One view's stay on one project. `signal` aborts when the operator moves on. */
class ViewContext {
  #watchers = [];

  constructor(api, status, signal) {
    Object.assign(this, { api, status, signal });
  }

  get question() {
    return chosenQuestion(this.status);
  }

  href = (view) => `#/${this.status.id}/${view}`;

  /** Calls `watcher` with the status, now and each time that it is read. */
  watch(watcher) {
    this.#watchers.push(watcher);
    watcher(this.status);
  }

  update = (status) => {
    this.status = status;
    if (!this.signal.aborted) for (const watcher of this.#watchers) watcher(status);
  };
}

export class Shell {
  #leaving = new AbortController();
  #switcher = h(".switcher");
  #links = h("nav", { "aria-label": "Project" });
  #main = h("main.view");

  constructor(api, projects, signOut) {
    this.api = api;
    this.signOut = signOut;
    this.projects = new Map(projects.map((project) => [project.id, project]));
    const docs = h("a.button.quiet.small", { href: "docs" }, "REST API");
    const foot = h("footer", docs, button("Sign out", signOut, ".quiet.small"));
    const side = h("header.sidebar", brand(), this.#switcher, this.#links, foot);
    fill(document.body, h(".shell", side, this.#main));
    addEventListener("hashchange", () => this.route());
  }

  async route() {
    this.#leaving.abort();
    this.#leaving = new AbortController();
    document.querySelector("dialog")?.close();
    scrollTo(0, 0);
    const [, id, view] = location.hash.split("/");
    const newest = [...this.projects.keys()].at(-1);
    if ((id === NEW && !isManager(this.api)) || !(id || newest)) return this.#create();
    // The address names its project from here on, so that a reload cannot land in another.
    if (!id) history.replaceState(null, "", `#/${newest}/overview`);
    const { signal } = this.#leaving;
    const status = this.projects.get(id || newest) ?? (await this.#find(id));
    if (signal.aborted) return;
    if (status) this.#open(status, VIEWS.has(view) ? view : "overview");
    else this.#missing();
  }

  /** It may have been made since this page was loaded. */
  #find(id) {
    fill(this.#main);
    const absent = (error) => (error instanceof Refusal ? null : Promise.reject(error));
    return retrying(() => this.api.project(id).get("")).catch(absent);
  }

  #missing() {
    const text = "It has been deleted, or the address is wrong. Choose a project from the list.";
    this.#showAlone(
      "No such project",
      "",
      h(".card", notice("alert", "This project is not here", text)),
    );
  }

  #create() {
    const created = (status) => {
      this.projects.set(status.id, status);
      location.hash = `/${status.id}/import`;
    };
    this.#showAlone("New project", NEW, createView(this.api, created));
  }

  /** A view that belongs to no project. */
  #showAlone(title, choice, content) {
    document.title = `${title} · whoknows`;
    this.#drawSwitcher(choice);
    redraw(this.#links, null, () => []);
    fill(this.#main, h("header.heading", h("h1", title)), content);
  }

  #open(status, name) {
    const { signal } = this.#leaving;
    const [title, view] = VIEWS.get(name);
    const context = new ViewContext(this.api.project(status.id), status, signal);
    const top = heading(context, name, title, BY_QUESTION.includes(name) && questionMenu(status));
    context.watch((status) => {
      this.projects.set(status.id, status);
      document.title = `${title} · ${status.name} · whoknows`;
      this.#drawSwitcher(status.id);
      redraw(this.#links, [status.id, name, status.in_review], () => links(context, name));
    });
    fill(this.#main, top.element, view(context));
    this.#links
      .querySelector("[aria-current]")
      .scrollIntoView({ block: "nearest", inline: "center" });

    poll(signal, STATUS_MS, async () => {
      try {
        context.update(await context.api.get(""));
      } catch (error) {
        if (error instanceof Outage) top.showOffline();
        else if (!(error instanceof Refusal)) throw error;
        else if (error.code !== "not_found") this.signOut();
        else if (this.projects.delete(status.id)) this.route();
      }
    });
  }

  #drawSwitcher(value) {
    const choices = [...this.projects.values()].map(({ id, name }) => [id, name]);
    const more = isManager(this.api) ? [] : [[NEW, "New project…"]];
    const onchange = ({ target }) => (location.hash = `/${target.value}`);
    const attributes = { value, onchange, "aria-label": "Project", "data-key": "project" };
    redraw(this.#switcher, [choices, value], () =>
      select([...(value ? [] : [["", "Choose a project…"]]), ...choices, ...more], attributes),
    );
  }
}

const links = (context, current) =>
  [...VIEWS].map(([name, [title]]) =>
    h(
      "a",
      { href: context.href(name), "aria-current": name === current && "page", "data-key": name },
      icon(name),
      title,
      name === "review" &&
        context.status.in_review > 0 &&
        badge(count(context.status.in_review), "unsure"),
    ),
  );
