// Making a project. Its first question is a choice that needs only classes, until more is asked.

import { Refusal } from "../common/api.js";
import { h, redraw } from "../common/dom.js";
import { button, iconButton } from "../common/widgets.js";
import { Editor } from "./editor.js";
import { card, field, input, select, toggle } from "./forms.js";

const MOST = 50; // The API's limit.
const KINDS = {
  choice: "Choice: one class",
  multi: "Multi: any that apply",
  rating: "Rating: a number on a scale",
  preference: "Preference: the better of two fields",
  text: "Free text",
};
const BLANK = {
  kind: "",
  key: "",
  description: "",
  classes: "",
  first: "",
  second: "",
  low: 1,
  high: 5,
};

/** The name of a control of the question in this slot. A slot without a kind holds none. */
const control = (part, slot) => `${part}${slot || ""}`;
const SLOTS = [...Array(MOST).keys()];
const UNEDITED = {
  ...Object.fromEntries(
    SLOTS.flatMap((slot) =>
      Object.entries({ ...BLANK, optional: false, required: false, tie: true }).map(
        ([part, value]) => [control(part, slot), value],
      ),
    ),
  ),
  name: "",
  guidelines: "",
  kind: "choice",
};

const slotsOf = (values) => SLOTS.filter((slot) => values[control("kind", slot)]);
const isPlain = (values) => slotsOf(values).length === 1 && values.kind === "choice";

export function createView(api, created) {
  const list = h(".stack");
  const fields = [
    field("Name", input("name", { required: true, placeholder: "Support tickets" })),
    list,
    field(
      "Guidelines",
      h("textarea", { name: "guidelines", rows: 4, dir: "auto" }),
      "Optional, in Markdown. Labelers see them beside every item.",
    ),
  ];
  const editor = new Editor("project", fields, "Create project", submit, draw);

  function draw(values) {
    const slots = slotsOf(values);
    const kinds = slots.map((slot) => [slot, values[control("kind", slot)]]);
    const add = () => editor.set(control("kind", slots.at(-1) + 1), "choice");
    const part = ([slot, kind], at) => {
      const remove = () => editor.set(control("kind", slot), "");
      const header = h(
        ".row.spread",
        h("h3", `Question ${at + 1}`),
        iconButton("close", `Remove question ${at + 1}`, remove),
      );
      const content = controls(slot, kind, isPlain(values), slots.length > 1);
      if (slots.length === 1) return content;
      return h(
        ".stack.asking",
        { role: "group", "aria-label": `Question ${at + 1}` },
        header,
        content,
      );
    };
    redraw(list, kinds, () => [
      kinds.map(part),
      slots.at(-1) + 1 < MOST &&
        h(".row", button("Add a question", add, "", { "data-key": "add" })),
    ]);
  }

  async function submit() {
    const { values } = editor;
    const { name, guidelines } = values;
    const asked = isPlain(values)
      ? parse(values.classes)
      : {
          questions: slotsOf(values).map((slot) =>
            question((part) => values[control(part, slot)], slotsOf(values).length > 1),
          ),
        };
    created(await api.post("/projects", { name, guidelines, ...asked }).catch(numbered));
  }

  editor.follow(UNEDITED);
  const note = "Say what to ask now. Next you add the items, and invite people to label them.";
  return h(".narrow", card("What is to be labeled?", note, editor.element));
}

function controls(slot, kind, plain, several) {
  const name = (part) => control(part, slot);
  const text = (part, attributes) => input(name(part), { required: true, ...attributes });
  const end = (part) => text(part, { type: "number", step: 1 });
  const classes = h("textarea", {
    name: name("classes"),
    rows: plain ? 6 : 4,
    required: true,
    dir: "auto",
    placeholder: "billing | Charges, refunds and invoices\nbug | Something does not work\nother",
  });
  const menu = select(Object.entries(KINDS), { name: name("kind"), "data-key": name("kind") });
  const listing =
    "One on each line, or all on one line with commas. A description may follow a bar.";
  return [
    h(
      ".fields",
      field("Kind of question", menu),
      !plain &&
        field(
          "Column",
          text("key", { placeholder: "topic" }),
          "Its heading in imports and exports.",
        ),
    ),
    !plain && field("What labelers are asked", input(name("description")), "Optional."),
    ["choice", "multi"].includes(kind) && field("Classes", classes, listing),
    kind === "rating" && h(".fields", field("Lowest", end("low")), field("Highest", end("high"))),
    kind === "preference" && [
      h(
        ".fields",
        field("One field", text("first", { placeholder: "response_a" })),
        field("The other field", text("second", { placeholder: "response_b" })),
      ),
      toggle(name("tie"), true, "Allow a tie", "The two stand side by side, in a random order."),
    ],
    several &&
      (kind === "text"
        ? toggle(name("required"), false, "Required", "Otherwise labelers may leave it out.")
        : toggle(name("optional"), false, "Optional", "Labelers may leave it out.")),
  ];
}

/** As the API takes it. `get` gives the value of one of its controls. */
function question(get, several) {
  const shared = { name: get("key"), description: get("description") };
  const kind = get("kind");
  if (kind === "text") return { ...shared, kind, required: get("required") || undefined };
  if (several && get("optional")) shared.required = false;
  if (kind === "rating") return { ...shared, kind, scale: [get("low"), get("high")] };
  if (kind !== "preference") return { ...shared, kind, ...parse(get("classes")) };
  const compares = [get("first"), get("second")];
  return {
    ...shared,
    kind: "choice",
    compares,
    classes: get("tie") ? [...compares, "tie"] : compares,
  };
}

/** The API counts questions from 0, and the form from 1. */
function numbered(error) {
  const counted = (_, at, dot) => `Question ${+at + 1}${dot ? ", " : ""}`;
  if (error instanceof Refusal)
    error.message = error.message.replace(/^questions\[(\d+)\](\.?)/, counted);
  throw error;
}

function parse(text) {
  // A question has two classes at least, so a single line must be a list.
  const separator = text.trim().includes("\n") ? "\n" : /[,;]/;
  const lines = text.split(separator).filter((line) => line.trim());
  const pairs = lines.map((line) =>
    /^([^|]*)\|?(.*)/s
      .exec(line)
      .slice(1)
      .map((p) => p.trim()),
  );
  return {
    classes: pairs.map(([name]) => name),
    descriptions: Object.fromEntries(pairs.filter(([, description]) => description)),
  };
}
