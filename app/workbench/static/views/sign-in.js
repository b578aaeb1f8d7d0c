// Asking for a key. It is sent once and traded for a cookie that scripts cannot read; the page keeps nothing.

import { get, send } from "../api.js";
import { h } from "../dom.js";
import { mistake, textField } from "../parts/fields.js";
import { actionButton, form } from "../parts/problems.js";

let asking;

/** Resolves once the user has signed in. The view is only hidden meanwhile, so nothing typed into it is lost. */
export function askForKey() {
  return (asking ??= new Promise((signedIn) => {
    const main = document.querySelector("main");
    const key = textField("Key", { type: "password", required: true, codes: ["key_invalid", "key_predict_only"] });
    key.control.autocomplete = "current-password";
    const signIn = form([key, h("button.primary", {}, "Sign in")], async () => {
      if (!/^[!-~]+$/.test(key.read() ?? "")) throw mistake(key, "The service does not know this key.");
      await send("POST", "/session", { headers: { Authorization: `Bearer ${key.read()}` } });
      section.remove();
      main.hidden = false;
      asking = undefined;
      signedIn();
    });
    const about = h("p.about", {}, "This service needs a key. Whoever runs it can give you one.");
    const section = h("section.sign-in", {}, h("h1", {}, "Sign in"), about, signIn);
    main.hidden = true;
    main.before(section);
    key.control.focus();
  }));
}

export async function offerSignOut() {
  const session = await get("/session").catch(() => ({})); // the view reports a service that is down
  const signOut = () => send("DELETE", "/session").then(() => location.reload());
  if (session.needs_key) document.querySelector(".bar .aside").append(actionButton("Sign out", signOut, "button.link"));
}
