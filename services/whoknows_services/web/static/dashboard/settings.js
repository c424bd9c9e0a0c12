// A project's settings and classes.

import { h, nameText, redraw, userText } from "../common/dom.js";
import { count, plural } from "../common/format.js";
import { button, table, toast } from "../common/widgets.js";
import { Editor } from "./editor.js";
import { card, classMenu, field, formDialog, input, select, toggle } from "./forms.js";
import { isManager } from "./signin.js";

const DOUBTS = {
  confidence: "How likely it is to be right",
  probabilities: "A chance for each class",
  difficulty: "How hard the item is",
  comparison: "Whether it is harder than the last item",
  none: "Nothing more",
};

export function settingsView(context) {
  const deletion = !isManager(context.api) && ending(context);
  const lists = context.status.questions.map(
    (q, at) => q.classes.length > 0 && classes(context, at),
  );
  return h(".stack.narrow", general(context), lists, deletion);
}

const number = (name, attributes) => input(name, { type: "number", step: "any", ...attributes });
const share = (name) => number(name, { min: 0.5, max: 0.9999, placeholder: "None" });

const generalFields = (budgetWarning) => [
  field("Name", input("name", { required: true })),
  field("Guidelines", h("textarea", { name: "guidelines", rows: 5, dir: "auto" }), "In Markdown."),
  toggle("markdown", true, "Show fields as Markdown", "Otherwise an item’s fields are plain text."),
  h(
    ".fields",
    field("After a guess, ask", select(Object.entries(DOUBTS), { name: "doubt" })),
    field(
      "Practice items",
      number("practice", { min: 0, step: 1, required: true }),
      "Taken from the gold items.",
    ),
  ),
  h("h3", "When to stop"),
  h(
    ".fields.pairs",
    field(
      "Stop below",
      number("stop_below", { min: 0.01, max: 50, required: true }),
      "Stop where 100 more answers would fix fewer labels than this.",
    ),
    field(
      "Budget",
      number("budget", { min: 0, placeholder: "No limit" }),
      "The most to spend, in the unit of the prices.",
    ),
    field(
      "Target accuracy",
      share("target_accuracy"),
      "Such as 0.95. The project goes on until a check proves it.",
    ),
    field(
      "Target confidence",
      share("target_confidence"),
      "Ask about each item until it has this confidence, whatever that is worth.",
    ),
  ),
  budgetWarning,
  toggle(
    "model_settles",
    false,
    "Let the model settle items",
    "It does so once people’s answers on random items bear it out. Otherwise a person sees every item.",
  ),
  toggle(
    "pause_flagged",
    false,
    "Pause flagged labelers",
    "Those who are no better than chance, answer too fast to read, never know, or call all broken.",
  ),
];

function general(context) {
  const warning = h("p.callout.unsure", { role: "status" });
  const editor = new Editor(context.status.id, generalFields(warning), "Save", save);
  const warn = () =>
    redraw(
      warning,
      overspending(context.status, editor.element.elements.budget.valueAsNumber),
      (text) => text,
    );

  async function save({ name, guidelines, ...settings }, was) {
    try {
      context.update(await context.api.patch("", { name, guidelines, settings, was }));
    } catch (error) {
      if (error.code !== "conflict") throw error;
      context.update(await context.api.get(""));
      editor.showTheirs();
      throw error;
    }
    toast("Saved.");
  }

  context.watch(({ name, guidelines, settings }) => {
    editor.follow({ name, guidelines, ...settings });
    warn();
  });
  editor.element.addEventListener("input", warn);
  return card("Project", null, editor.element);
}

/** An answer that has been given is never thrown away, so a lowered budget can be passed. */
function overspending({ spent, leases, settings }, budget) {
  if (budget < spent) return `${count(spent)} is spent already, which is more than this budget.`;
  const lowered = budget < (settings.budget ?? Infinity);
  const held = `${count(spent)} is spent, and labelers hold ${plural(leases, "item")}.`;
  const late =
    "Items past the budget are taken back, but an answer that is under way is still paid for.";
  return lowered && leases > 0 && `${held} ${late}`;
}

function classes(context, at) {
  const { api, update, status } = context;
  const question = status.questions[at].name;
  const list = h("div");
  const naming = (name, description, control = "name") => [
    field("Name", input(control, { value: name, required: true })),
    field("Description", input("description", { value: description })),
  ];
  const add = () =>
    formDialog("New class", naming(), "Add", async (values) =>
      update(await api.post("/classes", { question, ...values })),
    );
  const edit = (name, before = "") =>
    formDialog(
      `Edit ${name}`,
      naming(name, before, "rename_to"),
      "Save class",
      async ({ rename_to, description }) => {
        const described = description === before ? {} : { description, was: before };
        update(await api.patch("/classes", { question, name, rename_to, ...described }));
      },
    );
  function merge(name) {
    const others = context.status.questions[at].classes.filter((other) => other !== name);
    const into = field("Into", classMenu(others, { name: "into" }), "This cannot be undone.");
    formDialog(`Merge ${name}`, [into], "Merge classes", async ({ into }) =>
      update(await api.post("/classes/merge", { question, name, into })),
    );
  }
  const row = (name, description) => [
    h("strong", nameText(name)),
    userText(description),
    h(
      ".row",
      button("Edit", () => edit(name, description), ".small", { "aria-label": `Edit ${name}` }),
      button("Merge", () => merge(name), ".small", { "aria-label": `Merge ${name}` }),
    ),
  ];
  context.watch(({ questions }) => {
    const { classes, descriptions } = questions[at];
    redraw(list, [classes, descriptions], () => {
      const described = new Map(Object.entries(descriptions));
      const rows = classes.map((name) => row(name, described.get(name)));
      return table("Classes", ["Class", "Description", "#Actions"], rows);
    });
  });
  return card(
    status.questions.length > 1 ? ["Classes of ", nameText(question)] : "Classes",
    "Earlier answers keep their meaning.",
    list,
    h(".row", button("Add a class", add)),
  );
}

function ending(context) {
  function confirm() {
    const check = () =>
      typed.setCustomValidity(typed.value === context.status.name ? "" : "The name differs.");
    const typed = input("name", { required: true, oninput: check });
    const fields = [field(["Type “", userText(context.status.name), "” to confirm"], typed)];
    formDialog(
      "Delete this project?",
      fields,
      "Delete for good",
      () => context.api.delete("").then(() => location.assign(location.pathname)),
      ".danger",
    );
  }
  const note = "Its items, answers, links and files are deleted for good.";
  return card("Delete", note, h(".row", button("Delete project", confirm, ".danger")));
}
