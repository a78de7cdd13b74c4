// The editors' page. Whatever comes from the site goes in through append(), which makes text and never markup.

import { KeyNeeded, get, saveKey, savedKey } from "./api.js";
import { draw } from "./drawing.js";

const K = 6;
const PAPER = "cohits";
const WITH_SUBGRAPH = ["blend", "cohits", "cohits-iterative", "hits"];
const NO_HISTORY = {
  trending: "No history yet: this is what is trending.",
  popular: "No history yet: the most read.",
  newest: "No views yet: the newest articles.",
};

const visit = { user: null, clicked: [] };
const latest = new Map(); // the newest request for each part of the page
let method;

const $ = (id) => document.getElementById(id);
const titleOf = (article) => article.title || article.article_id;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const note = (text, className = "note") => element("li", { className }, text);

// Fill one part of the page with what `load` gives, unless a later request has overtaken it.
async function show(id, load) {
  const request = load().catch((error) => {
    if (error instanceof KeyNeeded) askForKey();
    return [note(error.message, "note error")];
  });
  latest.set(id, request);
  $(id).ariaBusy = "true";
  const children = await request;
  if (latest.get(id) !== request) return;
  $(id).replaceChildren(...children);
  $(id).ariaBusy = "false";
}

function articleButton(article, ...details) {
  const onclick = () => {
    visit.clicked = [...visit.clicked.filter((one) => one.article_id !== article.article_id), article];
    showVisit();
  };
  const title = element("span", { className: "title", dir: "auto" }, titleOf(article));
  return element("li", {}, element("button", { onclick }, title, ...details.map((text) => element("small", {}, text))));
}

function showArticles() {
  show("articles", async () => {
    const found = await get("articles", { q: $("search").value, limit: 50 });
    const details = (one) => [...one.categories, one.published?.slice(0, 10)].filter(Boolean).join(" · ");
    return found.length ? found.map((one) => articleButton(one, details(one))) : [note("No article matches.")];
  });
}

function showReaders() {
  show("readers", async () => (await get("readers", { q: $("reader").value })).map((id) => new Option(id, id)));
}

async function history() {
  const stored = visit.user ? await get("history", { user: visit.user, limit: 8 }) : [];
  const chips = stored.map((one) => element("li", { className: "chip" }, titleOf(one)));
  for (const article of visit.clicked) {
    const onclick = () => {
      visit.clicked = visit.clicked.filter((one) => one !== article);
      showVisit();
    };
    const remove = element("button", { onclick, ariaLabel: `Remove ${titleOf(article)}` }, "×");
    chips.push(element("li", { className: "chip" }, titleOf(article), remove));
  }
  return chips.length ? chips : [note("nothing yet")];
}

function list({ items, basis }) {
  const rows = items.map((one) => articleButton(one, ...one.reasons.slice(0, 2).map((reason) => reason.text)));
  if (!items.length) return [note("No unread article may be shown.")];
  return basis === "history" ? rows : [note(NO_HISTORY[basis]), ...rows];
}

function showVisit() {
  const ask = { user: visit.user, read: visit.clicked.map((one) => one.article_id), k: K };
  const served = get("recommendations", { ...ask, explain: true });
  $("who").replaceChildren(visit.user ? `${visit.user} last read` : "A new visitor has read");
  show("history", history);
  show("served", async () => list(await served));
  show("paper", async () => list(await get("recommendations", { ...ask, explain: true, method: PAPER })));
  show("drawing", async () => {
    const { items, basis } = await served;
    if (basis !== "history") return [note("Click an article to see which readers link it to the list.")];
    return [draw(await get("subgraph", { ...ask, method: WITH_SUBGRAPH.includes(method) ? method : PAPER }), items)];
  });
}

function pick(user) {
  Object.assign(visit, { user: user || null, clicked: [] });
  $("reader").value = user;
  showVisit();
}

function askForKey() {
  document.querySelector("main").hidden = true;
  $("login").hidden = false;
  $("wrong-key").hidden = !savedKey();
  $("key").focus();
}

async function start() {
  method = (await get("health").catch(() => ({}))).method;
  $("method").replaceChildren(method ?? "");
  $("login").hidden = true;
  document.querySelector("main").hidden = false;
  showArticles();
  showReaders();
  showVisit();
}

function onSubmit(id, action) {
  $(id).onsubmit = (event) => {
    event.preventDefault();
    action();
  };
}

function whenTypingPauses(id, action) {
  let timer;
  $(id).oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(action, 150);
  };
}

onSubmit("login", () => {
  saveKey($("key").value);
  start();
});
onSubmit("pick", () => pick($("reader").value));
$("reset").onclick = () => pick("");
whenTypingPauses("search", showArticles);
whenTypingPauses("reader", showReaders);
start();
