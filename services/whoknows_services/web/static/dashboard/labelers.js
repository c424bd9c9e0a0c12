// The labelers: how good each is, how well they agree, and who may join.

import { h, userText, redraw } from "../common/dom.js";
import { count, NONE, percent, plural, range } from "../common/format.js";
import { badge, button, notice, table } from "../common/widgets.js";
import { card, input } from "./forms.js";
import { invitations } from "./invites.js";
import { AWAITED, flags, showLabeler } from "./labeler.js";
import { rightWhen } from "./questions.js";
import { followLabelers } from "./report.js";
import { mayChange } from "./signin.js";

const ROWS = 100;
const PAIRS = 8;
// Those by which alpha is taken for other kinds than a choice, which alone has a kappa.
const DISTANCES = { masi: ", by MASI", interval: ", interval" };

export function labelersView(context) {
  const [people, agreement] = [h(".people"), h(".stack")];
  const search = input("search", { type: "search", placeholder: "Find a labeler", oninput: draw });
  search.ariaLabel = search.placeholder;
  let members = [];
  const refresh = followLabelers(context, (all, report) => {
    members = all.sort((a, b) => b.flagged - a.flagged || b.answers - a.answers);
    draw();
    const selective = context.status.strategy === "crowd";
    redraw(
      agreement,
      [
        report.agreement,
        report.alpha,
        report.pairs.slice(0, PAIRS),
        report.stale,
        selective,
        report.metric,
      ],
      pairs,
    );
  });

  async function change({ id }, changes) {
    await context.api.patch(`/labelers/${encodeURIComponent(id)}`, changes);
    await refresh();
  }

  function row(member) {
    const { id, role, paused, excluded } = member;
    const act = (text, changes, key) =>
      button(text, () => change(member, changes), ".small", {
        "aria-label": `${text} ${id}`,
        "data-key": `${key} ${id}`,
      });
    const onclick = () => showLabeler(context, member, change);
    return [
      h(
        ".row",
        h("button.link", { onclick, "data-key": `open ${id}` }, userText(id)),
        flags(member),
      ),
      role === "model" ? plural(member.predictions, "prediction") : count(member.answers),
      percent(member.dont_know_rate),
      interval(member, context.question),
      percent(member.agreement),
      member.seconds == null ? NONE : `${member.seconds.toFixed(1)} s`,
      count(member.spent),
      h(
        ".row",
        !excluded &&
          role !== "model" &&
          mayChange(context.api, member) &&
          act(paused ? "Resume" : "Pause", { paused: !paused }, "pause"),
        ["labeler", "model"].includes(role) &&
          act(excluded ? "Include" : "Exclude", { excluded: !excluded }, "exclude"),
      ),
    ];
  }

  function draw() {
    const found = members.filter(({ id }) => id.toLowerCase().includes(search.value.toLowerCase()));
    search.hidden = members.length <= ROWS;
    redraw(people, [found.slice(0, ROWS), found.length], ([shown, total]) => {
      if (!members.length)
        return notice("labelers", "Nobody yet", "Make an invite link, and send it.");
      const headings = [
        "Labeler",
        "#Answers",
        "#Not sure",
        "Accuracy when sure",
        "#Agreement",
        "#Speed",
        "#Spent",
      ];
      return [
        table("Labelers", [...headings, "#Actions"], shown.map(row)),
        total > ROWS && h("p.muted", `The first ${ROWS} of ${plural(total, "labeler")}.`),
      ];
    });
  }

  search.hidden = true;
  const note =
    "Accuracy comes with its 95% interval, and speed is the median time for an answer. " +
    `Excluding sets answers aside, and can be undone. ${rightWhen(context.question) ?? ""}`;
  return h(
    ".stack",
    card("Who is labeling", note, search, people),
    h(
      ".columns",
      invitations(context, refresh),
      context.question && card("Agreement", null, agreement),
    ),
  );
}

function interval({ accuracy, awaited, answers, predictions, trusted }, judged) {
  if (trusted) return h("span.muted", "Taken as the truth");
  if (!judged || (!answers && !predictions)) return NONE;
  if (!accuracy) return h("span.muted", awaited ? AWAITED : "Too little overlap to tell");
  const style = { "--low": accuracy.low, "--value": accuracy.value, "--high": accuracy.high };
  const text = [h("strong", percent(accuracy.value)), h("small", range(accuracy))];
  return h(".row.estimate", h("span.interval", { style }), text);
}

function pairs([agreement, alpha, pairs, stale, selective, metric]) {
  const plain = !(metric in DISTANCES);
  if (agreement === null)
    return h("p.muted", stale ? AWAITED : "No item has two sure answers yet.");
  const rows = pairs.map(({ first, second, items, agreement, kappa }) => [
    [userText(first), " and ", userText(second)],
    count(items),
    percent(agreement),
    ...(plain ? [kappa?.toFixed(2) ?? NONE] : []),
  ]);
  return [
    h(
      ".row",
      badge(`${percent(agreement)} of sure answers agree`, "accent"),
      alpha !== null && badge(`Krippendorff’s α ${alpha.toFixed(2)}${DISTANCES[metric] ?? ""}`),
    ),
    selective &&
      h("p.muted", "Both run low, as second opinions are mostly asked on doubtful answers."),
    table(
      "Pairs of labelers",
      ["Pair", "#Items", "#Agree", ...(plain ? ["#Cohen’s κ"] : [])],
      rows,
    ),
  ];
}
