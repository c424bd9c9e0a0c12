// The REST API. Addresses are relative, so the pages also work under a proxy's path.

import { parse } from "./json.js";

// A connection that died silently would otherwise hold a request for minutes.
const TIMEOUT_MS = 20_000;

/** The service said no, and would say so again. */
export class Refusal extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

/** No answer came from the service. The request may or may not have been carried out. */
export class Outage extends Error {
  constructor(message = "The service cannot be reached.") {
    super(message);
  }
}

const TEMPORARY = ["unavailable", "rate_limited", "internal_error"];

export class Api {
  constructor(token, base = "v1") {
    this.token = token;
    this.base = base;
  }

  project = (id) => new Api(this.token, `v1/projects/${encodeURIComponent(id)}`);
  get = (path, query) => this.json("GET", path, { query });
  post = (path, body) => this.json("POST", path, { body });
  patch = (path, body) => this.json("PATCH", path, { body });
  delete = (path) => this.json("DELETE", path);

  async json(method, path, options) {
    return bodyOf(await this.send(method, path, options));
  }

  async file(path, query) {
    const response = await this.send("GET", path, { query, untimed: true });
    const header = response.headers.get("Content-Disposition");
    const full = /filename\*=UTF-8''(.+)/.exec(header)?.[1];
    const name = full ? decodeURIComponent(full) : /filename="(.+)"/.exec(header)?.[1];
    return { name, blob: await orOutage(response.blob()) };
  }

  async send(method, path, { query = {}, body, untimed = body instanceof Blob } = {}) {
    const pairs = Object.entries(query).flatMap(([name, v]) => [v].flat().map((v) => [name, v]));
    const search = String(new URLSearchParams(pairs.filter(([, v]) => v != null && v !== "")));
    // A header cannot carry other characters, and no token has any.
    const headers = { Authorization: `Bearer ${this.token.replace(/[^ -~]/g, "?")}` };
    if (body && !(body instanceof Blob)) {
      headers["Content-Type"] = "application/json";
      body = JSON.stringify(body);
    }
    const signal = untimed ? null : AbortSignal.timeout(TIMEOUT_MS);
    const address = this.base + path + (search && `?${search}`);
    const response = await orOutage(fetch(address, { method, headers, body, signal }));
    if (response.ok) return response;
    // An error in any other shape comes from a proxy, which says nothing about the request.
    const error = await bodyOf(response);
    if (!error?.code) throw new Outage();
    throw TEMPORARY.includes(error.code) ? new Outage(error.message) : new Refusal(error);
  }
}

const orOutage = (transfer) => transfer.catch(() => Promise.reject(new Outage()));

export const bodyOf = (response) => orOutage(response.text().then(parse));

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Repeats a call through an outage. */
export async function retrying(call, onOutage = () => {}) {
  for (;;) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      onOutage();
      await sleep(1000);
    }
  }
}

/** Waits, but only until the person comes back to this tab, who should find it up to date. */
function rest(ms) {
  const waiting = new AbortController();
  const back = new Promise((resolve) => {
    document.addEventListener("visibilitychange", resolve, { signal: waiting.signal });
  });
  return Promise.race([sleep(ms), back]).then(() => waiting.abort());
}

/** Runs a task now and then again until `signal` aborts. The task may return the next pause. */
export async function poll(signal, ms, task) {
  for (let first = true; !signal.aborted; first = false) {
    let pause;
    try {
      if (first || !document.hidden) pause = await task();
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
    }
    await rest(pause ?? ms);
  }
}
