// One labeler in full: accuracy, strong and weak areas, what they confuse, and their link.

import { fill, h, nameText, userText } from "../common/dom.js";
import { count, percent, plural, range } from "../common/format.js";
import { badge, button, dialog, table } from "../common/widgets.js";
import { confirmDialog, field, figure, form, input } from "./forms.js";
import { showPersonalLink } from "./invites.js";
import { mayChange } from "./signin.js";

// In place of a larger matrix, or one that is wider than the screen, the mistakes are listed.
const MATRIX = 12;
const MISTAKES = 12;
// Longer names than this stand upright, so that every column fits.
const LEVEL_NAME = 4;

export const AWAITED = "Being worked out…";

const FLAGS = {
  chance: "no better than chance",
  too_fast: "too fast to read",
  never_knows: "never knows",
  flags_all: "calls nearly every item broken",
};

const signed = (n) => `${n > 0 ? "+" : ""}${count(n)}`;
// What is estimated of a labeler on a multi or a rating: its title, its form and its meaning.
const TRAITS = {
  misses: ["Misses", percent, "Of the classes that apply"],
  extras: ["Extra ticks", count, "On each item"],
  bias: ["Bias", signed, "Points above the crowd"],
  scale: ["Spread", (n) => `${count(n)}×`, "Against the crowd’s"],
  noise: ["Noise", (n) => `± ${count(n)}`, "Points"],
};

/** What holds a labeler back. */
export const marks = ({ flag, qualification, paused, excluded }) => [
  flag && badge(FLAGS[flag], "bad"),
  excluded && badge(qualification === "failed" ? "did not qualify" : "excluded", "unsure"),
  !excluded && paused && badge("paused", "unsure"),
];

export const flags = ({ role, trusted, quota, has_token, ...member }) => [
  role !== "labeler" && badge(role, "accent"),
  trusted && badge(quota ? `check of ${count(quota)}` : "trusted", "accent"),
  ...marks(member),
  !has_token && role !== "model" && badge("no link"),
];

export function showLabeler({ api, status, question }, member, change) {
  const { id, role, answers, sure_answers, guesses, dont_know, confusion = [] } = member;
  const path = `/labelers/${encodeURIComponent(id)}/token`;
  const price = input("price", {
    type: "number",
    min: 0,
    step: "any",
    required: true,
    value: member.price,
  });
  const closing = (act) => async (values) => (await act(values), element.close());
  const reprice = () => change(member, { price: price.valueAsNumber });
  const renew = async () => showPersonalLink(await api.post(path), role, status.public_url);
  const lockOut = (title, action, act) => () =>
    confirmDialog(title, "The link that they have stops working at once.", action, closing(act));
  const estimate = (label, interval) => {
    const absent = member.awaited ? AWAITED : "Nothing to tell by yet";
    return figure(label, percent(interval?.value), h("small", interval ? range(interval) : absent));
  };
  const unsure = `${plural(guesses, "guess", "guesses")}, ${count(dont_know)} don’t know`;
  const { classes = [] } = question ?? {};
  const draw = classes.length <= MATRIX ? matrix : mistakes;
  const confused = h("div", confusion.length > 0 && draw(confusion, classes));
  const content = [
    flags(member).some(Boolean) && h(".row", flags(member)),
    role === "model" &&
      h(
        ".figures.plain",
        figure("Predictions", count(member.predictions)),
        estimate("Right", member.accuracy),
        estimate("On known labels", member.known_accuracy),
      ),
    role === "labeler" &&
      h(
        ".figures.plain",
        figure(
          status.questions.length > 1 ? "Whole answers" : "Answers",
          count(answers),
          h("small", `${count(sure_answers)} sure, ${unsure}`),
        ),
        estimate("Right when sure", member.accuracy),
        estimate("Right when guessing", member.guess_accuracy),
        estimate("On known labels", member.known_accuracy),
      ),
    traits(member),
    areas("Strong in", member.strong, "good"),
    areas("Weak in", member.weak, "unsure"),
    confusion.length > 0 && confused,
    role === "labeler" &&
      h(".inline", form([field("Price of an answer", price)], "Set price", closing(reprice), "")),
    role !== "model" &&
      mayChange(api, member) &&
      h(
        ".row.divided",
        member.has_token
          ? button("Replace their link", lockOut("Replace their link?", "Replace link", renew))
          : button("Make them a link", closing(renew)),
        member.has_token &&
          button(
            "Revoke their link",
            lockOut("Revoke their link?", "Revoke link", () => api.delete(path)),
            ".danger",
          ),
      ),
  ];
  const title = question && status.questions.length > 1 ? `${id}, on ${question.name}` : id;
  const element = dialog(title, content, ".wide");
  const grid = confused.querySelector(".matrix");
  if (grid?.offsetWidth > confused.offsetWidth) fill(confused, mistakes(confusion));
}

function traits({ traits = {} }) {
  const shown = Object.entries(TRAITS)
    .filter(([name]) => name in traits)
    .map(([name, [title, form, note]]) => figure(title, form(traits[name]), h("small", note)));
  return shown.length > 0 && [h("h3", "Estimated habits"), h(".figures.plain", shown)];
}

const areas = (title, records, tone) =>
  records?.length > 0 &&
  h(
    ".row",
    h("h3", title),
    records.map(({ name, score }) => badge([userText(name), ` · ${percent(score)}`], tone)),
  );

function matrix(confusion, classes) {
  const rows = classes.map((truth) => {
    const mine = confusion.filter((cell) => cell.truth === truth);
    const total = mine.reduce((sum, cell) => sum + cell.count, 0);
    const cells = classes.map((label) => {
      const n = mine.find((cell) => cell.label === label)?.count;
      const style = { "--share": n ? n / total : 0 };
      return h(label === truth ? "td.right" : "td", { style }, n && count(n));
    });
    return h("tr", h("th", { scope: "row" }, nameText(truth)), cells);
  });
  const upright = classes.length > 3 && classes.some(({ length }) => length > LEVEL_NAME);
  const head = h(
    "tr",
    h("td"),
    classes.map((label) => h("th", { scope: "col" }, nameText(label))),
  );
  return h(
    "div",
    h("h3", "Confusion"),
    h("small", "Sure answers. A row is the likely class, and a column what they said."),
    h(
      ".scroller",
      { tabindex: 0 },
      h(upright ? "table.matrix.upright" : "table.matrix", h("thead", head), h("tbody", rows)),
    ),
  );
}

function mistakes(confusion) {
  const wrong = confusion.filter(({ truth, label }) => truth !== label);
  const rows = wrong
    .slice(0, MISTAKES)
    .map((cell) => [nameText(cell.truth), nameText(cell.label), count(cell.count)]);
  if (!rows.length) return h("p.muted", "No sure answer of theirs is likely to be wrong.");
  const title = "Their commonest mistakes";
  return [h("h3", title), table(title, ["Likely class", "They said", "#Times"], rows)];
}
