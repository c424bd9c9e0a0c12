// Following the labelers and the report on them, which a worker computes when it is asked for.

import { poll } from "../common/api.js";

const FIRST_MS = 700;
const REPORT_MS = 4000;

/** Calls `show(members, report)` as they change. Returns a function that reads them at once. */
export function followLabelers({ api, signal, question }, show) {
  async function read() {
    const [members, report] = await Promise.all([
      api.get("/labelers"),
      api.get("/report", { question: question?.name, wait: 0 }),
    ]);
    const reports = new Map(report.labelers.map((labeler) => [labeler.id, labeler]));
    // `awaited` says that a figure is missing only because no report has got to it yet.
    const merged = members.map((member) => ({
      ...reports.get(member.id),
      ...member,
      awaited:
        report.stale &&
        member.answers + member.predictions > (reports.get(member.id)?.answers ?? 0),
    }));
    if (!signal.aborted) show(merged, report);
    return report.computed_at ? REPORT_MS : FIRST_MS;
  }
  poll(signal, REPORT_MS, read);
  return read;
}
