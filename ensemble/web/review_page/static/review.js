// The review page. It shows a decision only after the server has stored it.

import { $, get, post, say } from "./common.js";
import { setUpFinder } from "./finder.js";
import { download, drawList, drawProgress, moveInList } from "./panels.js";
import { defaults, drawQuestion, visible } from "./question.js";

const ORDERS = ["form", "informative", "check"];
const DONE = { accept: "accepted", reject: "rejected", skip: "skipped", clear: "cleared" };
const NOTHING = {
  form: "No question matches this filter.",
  informative: "No candidate is left to judge.",
  check: "No suggestion is left to check.",
};
const review = await get("/api/review");
// `asked` is the candidate that the order picked, `route` the reason, and `current` the one under the cursor.
const state = { order: review.order, question: null, current: null, asked: null, route: "form", more: false };
const undoKey = `steps of ${review.id}`;
const steps = JSON.parse(sessionStorage.getItem(undoKey) ?? "[]");
let revision = 0;
let queue = Promise.resolve();
let failures = 0;

// Keys act in turn, each on what the one before left. After a failure, those typed ahead are dropped.
function inTurn(action, failure = "Not saved") {
  return (...values) => {
    const before = failures;
    queue = queue.then(async () => {
      if (failures !== before) return;
      try {
        await action(...values);
        say($("error"), "");
      } catch (error) {
        failures += 1;
        say($("error"), `${failure}: ${error.message}.`);
        $("saved").textContent = "";
      }
    });
  };
}

function draw() {
  for (const button of $("orders").children) button.ariaPressed = String(button.dataset.order === state.order);
  $("undo").disabled = !steps.length;
  $("question").hidden = !state.question;
  say($("empty"), state.question ? "" : NOTHING[state.order]);
  if (!state.question) return;
  const shown = visible(state);
  if (!shown.some((c) => c.id === state.current)) state.current = shown[0]?.id;
  drawQuestion(state, { select, judge });
  if (!document.activeElement.matches("input, select, #downloads *")) focusCandidate();
}

function focusCandidate() {
  document.activeElement.blur();
  const row = $("candidates").querySelector('[tabindex="0"]');
  row?.focus({ preventScroll: true });
  row?.scrollIntoView({ block: "nearest" });
}

function show(question, route = "form", asked = question?.candidates.find((c) => c.asked)?.id, current = asked) {
  const wanted = question?.candidates.find((c) => c.id === current);
  if (wanted) wanted.likely = true;
  current ??= question?.candidates.find((c) => c.likely && !c.verdict)?.id;
  Object.assign(state, { question, route, asked, current, more: false });
  draw();
  list();
}

// Only verdicts change under the reader's eyes. New probabilities wait until the question is opened again.
function update(fresh) {
  const { question } = state;
  const news = new Map(fresh.candidates.map((c) => [c.id, c]));
  for (const candidate of question.candidates) {
    const { verdict = null, reviewer = null } = news.get(candidate.id) ?? {};
    Object.assign(candidate, { verdict, reviewer });
    news.delete(candidate.id);
  }
  question.candidates.push(...[...news.values()].filter((c) => c.verdict));
  question.confirmed = fresh.confirmed;
}

function report(progress) {
  revision = progress.revision;
  drawProgress(progress, review);
}

async function move(order, back = false) {
  const query = { order, back, filter: $("filter").value, after: state.question?.key ?? 0 };
  const { question, route } = await get("/api/next", query);
  show(question, route);
}

async function store(decision, message, id) {
  const body = { question: state.question.key, ...signature(), ...decision };
  const { step, question, progress } = await post("/api/decisions", body);
  steps.push({ step, id, asked: state.asked, route: state.route });
  sessionStorage.setItem(undoKey, JSON.stringify(steps.slice(-500)));
  update(question);
  report(progress);
  $("saved").textContent = `Saved to ${review.store}: ${message}.`;
  draw();
}

const signature = () => ({ review: review.id, reviewer: $("reviewer").value });
const list = () => drawList(state.question?.key, open);
const open = inTurn(async (key) => show(await get(`/api/questions/${key}`)), "Cannot open the question");
const step = inTurn((back) => move("form", back), "Cannot move on");

const select = inTurn((id) => {
  state.current = id;
  draw();
});

const shift = inTurn((by) => {
  const shown = state.question ? visible(state) : [];
  state.current = shown[shown.findIndex((c) => c.id === state.current) + by]?.id ?? state.current;
  draw();
});

const judge = inTurn(async (action, id = state.current) => {
  const candidate = state.question?.candidates.find((c) => c.id === id);
  if (!candidate) return;
  const answers = id === state.asked && !candidate.verdict && action !== "clear";
  const again = id === state.asked && candidate.verdict === "skip" && action !== "clear";
  const decision = { verdicts: { [id]: action }, route: answers || again ? state.route : "form" };
  await store(decision, `${DONE[action]} ${candidate.name}`, id);
  if (answers || again) return move(state.order);
  const shown = visible(state);
  const later = shown.slice(shown.indexOf(candidate) + 1).find((c) => !c.verdict);
  state.current = action !== "clear" && later ? later.id : id;
  draw();
  list();
});

const add = inTurn(async (concept) => {
  await store({ verdicts: { [concept.id]: "accept" }, route: "search" }, `added ${concept.name}`, concept.id);
  state.current = state.asked ?? concept.id;
  draw();
  list();
});

const confirm = inTurn(async () => {
  if (!state.question) return;
  const verdicts = defaults(state.question);
  // A spot check must be a person's own answer, not a default.
  if (state.route === "check" && state.asked in verdicts) throw new Error("accept, reject or skip the spot check first");
  if (!state.question.confirmed || Object.keys(verdicts).length) {
    await store({ verdicts, confirm: true }, `confirmed question ${state.question.number}`);
  }
  await move(state.order);
});

const undo = inTurn(async () => {
  if (!steps.length) return;
  const { step, id, asked, route } = steps.at(-1);
  const { question, progress } = await post("/api/undo", { step, ...signature() });
  steps.pop();
  sessionStorage.setItem(undoKey, JSON.stringify(steps.slice(-500)));
  report(progress);
  $("saved").textContent = `Saved to ${review.store}: undid a step on question ${question.number}.`;
  show(question, route, asked ?? undefined, id);
});

const reorder = inTurn(async (order = ORDERS[(ORDERS.indexOf(state.order) + 1) % ORDERS.length]) => {
  state.order = order;
  if (order === "form" && state.question) show(state.question, "form", null);
  else await move(order);
}, "Cannot change the order");

const refilter = inTurn(async () => {
  const { question, route } = await get("/api/next", { order: state.order, filter: $("filter").value });
  show(question, route);
}, "Cannot filter");

const unfold = inTurn(() => {
  state.more = !state.more;
  draw();
});

const fetchFile = inTurn(async (kind) => {
  $("saved").textContent = "Preparing the download…";
  $("saved").textContent = `Downloaded ${await download(kind)}.`;
}, "No download");

async function poll() {
  const seen = revision;
  const progress = await get("/api/progress").catch(() => null);
  if (progress && seen === revision) {
    report(progress);
    if (progress.revision !== seen) takeUpOtherTabs();
  }
  setTimeout(poll, 1000);
}

const takeUpOtherTabs = inTurn(async () => {
  if (state.question) update(await get(`/api/questions/${state.question.key}`));
  draw();
  list();
}, "Cannot refresh");

const KEYS = {
  a: () => judge("accept"),
  r: () => judge("reject"),
  s: () => judge("skip"),
  c: () => judge("clear"),
  u: undo,
  enter: confirm,
  arrowdown: () => shift(1),
  arrowup: () => shift(-1),
  arrowright: () => step(false),
  arrowleft: () => step(true),
  m: unfold,
  o: () => reorder(),
  f: () => $("filter").focus(),
  d: () => $("downloads").togglePopover(),
  "/": () => $("search").focus(),
};

document.onkeydown = (event) => {
  const key = event.key.toLowerCase();
  const typing = event.target.matches("input, select");
  if (typing && (key === "escape" || (key === "enter" && event.target !== $("find")))) {
    event.preventDefault();
    return focusCandidate();
  }
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(KEYS, key)) return;
  if (key === "enter" && event.target.matches("button")) return;
  event.preventDefault();
  // A key that is held down must not judge a run of candidates unseen.
  if (!event.repeat || key.startsWith("arrow")) KEYS[key]();
};

for (const button of $("orders").children) button.onclick = () => reorder(button.dataset.order);
for (const button of $("downloads").children) {
  button.onclick = () => {
    $("downloads").hidePopover();
    focusCandidate();
    fetchFile(button.dataset.kind);
  };
}
$("downloads").onkeydown = (event) => {
  const side = { ArrowUp: "previousElementSibling", ArrowDown: "nextElementSibling" }[event.key];
  event.target[side]?.focus();
  event.stopPropagation();
};
$("previous").onclick = () => step(true);
$("next").onclick = () => step(false);
$("confirm").onclick = (event) => event.detail < 2 && confirm();
$("undo").onclick = () => undo();
$("more").onclick = () => unfold();
$("filter").onchange = () => refilter();
$("find").oninput = () => list();
$("list").onkeydown = moveInList;
$("reviewer").value = localStorage.reviewer ?? review.reviewer;
$("reviewer").oninput = () => (localStorage.reviewer = $("reviewer").value);
setUpFinder(add, focusCandidate);

document.title = `${review.form} · rysann review`;
$("form").textContent = review.form;
$("vocabulary").textContent = review.vocabulary;
if (!review.writable) $("coded-as").textContent = "As an annotation table, since this input is not a form.";
report(await get("/api/progress"));
if (state.order === "form") open(review.resume);
else reorder(state.order);
poll();
