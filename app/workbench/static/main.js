// Shows the view that the address names. A view is a function that gives {title, content}.

import { currentAddress } from "./address.js";
import { Problem, whenKeyIsNeeded } from "./api.js";
import { fill, h } from "./dom.js";
import { words } from "./parts/words.js";
import { datasetView } from "./views/dataset.js";
import { fareRoundView } from "./views/fare-round.js";
import { jobView } from "./views/job.js";
import { datasetsView, jobsView, modelsView } from "./views/lists.js";
import { modelView } from "./views/model.js";
import { askForKey, offerSignOut } from "./views/sign-in.js";
import { startView } from "./views/start.js";

const VIEWS = [
  [/^\/$/, startView],
  [/^\/datasets$/, datasetsView],
  [/^\/datasets\/([^/]+)$/, datasetView],
  [/^\/jobs$/, jobsView],
  [/^\/jobs\/([^/]+)$/, jobView],
  [/^\/models$/, modelsView],
  [/^\/models\/([^/]+)(?:\/([^/]+))?$/, modelView],
  [/^\/fare-round$/, fareRoundView],
];

const main = document.querySelector("main");
let visit;

async function show() {
  const isFirst = !visit;
  visit?.abort();
  const { signal } = (visit = new AbortController());
  const { where } = currentAddress();
  main.ariaBusy = "true";
  const { title, content } = await open(where, signal).catch(failure);
  if (signal.aborted) return;
  document.title = `${title} · swarmcast`;
  fill(main, content);
  main.ariaBusy = null;
  for (const link of document.querySelectorAll(".bar nav a")) {
    link.ariaCurrent = link.hash === `#/${where.split("/")[1]}` ? "page" : null;
  }
  scrollTo(0, 0);
  if (!isFirst) main.focus({ preventScroll: true });
}

async function open(where, signal) {
  const [pattern, view] = VIEWS.find(([each]) => each.test(where)) ?? [];
  if (!view) throw new Problem({ status: 404, detail: "The workbench has no such view." });
  return view(
    signal,
    ...where
      .match(pattern)
      .slice(1)
      .map((name) => name && decodeURIComponent(name)),
  );
}

function failure(error) {
  const title = error.status === 404 ? "There is nothing at this address" : "This could not be shown";
  return { title, content: [h("h1", {}, title), h("p", { role: "alert" }, words(error.message))] };
}

// The service also sends this page in place of a report that it has refused.
const { status } = document.documentElement.dataset;
if (status === "401") {
  askForKey().then(() => location.reload());
} else if (status === "200") {
  whenKeyIsNeeded(askForKey);
  addEventListener("hashchange", show);
  show();
  offerSignOut();
}
