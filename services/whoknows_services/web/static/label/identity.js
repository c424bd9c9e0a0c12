// Who is labeling in this tab.

import { Api } from "../common/api.js";

const TOKEN = "whoknows.labeler";
const INVITE = "whoknows.invite";
const joinedBy = (invite) => `whoknows.joined.${invite}`;

/** The labeler's token. An invite that is opened again goes on as the labeler that it made. */
export async function identify({ token, invite, name }) {
  // The invite is noted first, as it has left the address bar and a reload may come before the reply.
  if (invite) sessionStorage.setItem(INVITE, invite);
  if (token) sessionStorage.removeItem(INVITE);
  invite = sessionStorage.getItem(INVITE);
  if (invite) {
    token = localStorage.getItem(joinedBy(invite));
    token ??= (await new Api(invite).post("/join", name ? { name } : {})).token;
    localStorage.setItem(joinedBy(invite), token);
  }
  token ||= sessionStorage.getItem(TOKEN) ?? localStorage.getItem(TOKEN);
  if (token) for (const storage of [sessionStorage, localStorage]) storage.setItem(TOKEN, token);
  return token;
}

/** Forgets the token, so that the next person at this browser joins as somebody new. */
export function signOut(token) {
  for (const [key, value] of Object.entries(localStorage)) {
    if (value === token) localStorage.removeItem(key);
  }
  sessionStorage.removeItem(TOKEN);
  sessionStorage.removeItem(INVITE);
  location.reload();
}
