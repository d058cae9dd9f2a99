// The question card: its text, its candidates, and what confirming would do.

import { $, bar, contextTags, count, element, fill, highlighted, limitTags, percent, say, tag } from "./common.js";

const ASKED = { informative: "Most informative", check: "Spot check" };
const PAST = { accept: "Accepted", reject: "Rejected", skip: "Skipped" };
const CHANGES = {
  Reworded: "This question has changed since the last review.",
  Changed: "A question with this wording was judged before the form was edited, but may be another one.",
};
const MOST_CHOICES = 8;

const listed = (candidate) => candidate.likely || candidate.pinned || candidate.verdict;
export const visible = ({ question, more }) => question.candidates.filter((c) => listed(c) || more);

// Confirming takes the list as it stands. Unlikely candidates stay unjudged, also when they are unfolded.
export function defaults(question) {
  const open = question.confirmed ? [] : question.candidates.filter((c) => c.likely && !c.verdict);
  return Object.fromEntries(open.map((c) => [c.id, c.suggested ? "accept" : "reject"]));
}

// The verdicts from before an edit, on the candidates that have none now.
export function offered(question) {
  const open = question?.candidates.filter((c) => question.earlier?.verdicts[c.id] && !c.verdict) ?? [];
  return Object.fromEntries(open.map((c) => [c.id, question.earlier.verdicts[c.id]]));
}

export function drawQuestion(state, actions) {
  const { question } = state;
  const shown = visible(state);
  fill(
    $("place"),
    element("strong", {}, `Question ${question.number}`),
    question.id !== String(question.number) && element("code", { className: "quiet" }, question.id),
    question.form && element("span", { className: "quiet" }, question.form),
    question.confirmed && tag("Confirmed", "good"),
    question.change && tag(question.change, "warn"),
  );
  say($("section"), question.section);
  say($("around"), around(question));
  fill($("context"), element("span", { className: "quiet" }, question.is_answer ? "An answer to " : "Belongs to "), question.context);
  $("context").hidden = !question.context;
  say($("twins"), twins(question));
  drawText(state, shown, actions.select);
  say($("earlier"), question.earlier ? `${CHANGES[question.change]} It read: ${question.earlier.text}` : "");
  $("offer").hidden = !question.earlier;
  $("take").hidden = !Object.keys(offered(question)).length;
  fill($("candidates"), shown.map((candidate) => row(state, candidate, actions)));
  $("none").hidden = shown.length > 0 || Boolean(question.no_code);
  say($("no-code"), question.no_code && `Decided before: no code. From ${question.no_code}`);
  const folded = question.candidates.filter((c) => !listed(c)).length;
  fill($("more"), `${state.more ? "Hide" : "Show"} ${count(folded, "unlikely candidate")}`, element("kbd", {}, "M"));
  $("more").hidden = !folded;
  $("effect").textContent = effect(question);
}

function drawText({ question, current }, shown, select) {
  const marked = shown.filter((c) => c.verdict !== "reject" || c.id === current);
  const spans = marked.flatMap((candidate) => candidate.spans.map((span) => ({ ...span, candidate })));
  const dress = (over) => {
    const any = (test) => over.some(({ candidate }) => test(candidate));
    const kinds = { current: (c) => c.id === current, accepted: (c) => c.verdict === "accept", strong: (c) => c.suggested };
    return {
      className: Object.keys(kinds).find((kind) => any(kinds[kind])) ?? "weak",
      title: over.map(({ candidate }) => candidate.name).join("\n"),
      onclick: () => select(over[0].candidate.id),
    };
  };
  fill($("text"), highlighted(question.text, spans, dress));
  $("text").classList.toggle("long", question.text.length > 280);
  $("text").querySelector(".current")?.scrollIntoView({ block: "nearest" });
}

function row({ question, current, asked, route }, candidate, { select, judge, exclude }) {
  const { id, verdict, probability, votes, spans } = candidate;
  const before = question.earlier?.verdicts[id];
  const coming = defaults(question)[id];
  const button = (action, label) =>
    element(
      "button",
      {
        className: coming === action ? `${action} coming` : action,
        tabIndex: -1,
        ariaPressed: String(verdict === action),
        title: candidate.reviewer && verdict === action ? `${PAST[action]} by ${candidate.reviewer}` : "",
        onclick: (event) => {
          event.stopPropagation();
          if (event.detail < 2) judge(verdict === action && !(candidate.in_form && action === "accept") ? "clear" : action, id);
        },
      },
      label,
    );
  const title = element(
    "div",
    { className: "title" },
    element("strong", {}, candidate.name),
    candidate.name !== id && element("code", {}, id),
    candidate.role === "qualifier" && Object.assign(tag("Qualifier"), { title: "True, but not what the question is about" }),
    candidate.role === "value" && Object.assign(tag("Value"), { title: "The value of another concept of the same name" }),
    candidate.in_form && tag("In the form", "good"),
    candidate.matches && tag(`Same as ${candidate.matches}`, candidate.proposed ? "good" : ""),
    candidate.reused_from && tag("Reused", "accent"),
    candidate.copied_from && tag(`Copied from ${candidate.copied_from}`, "accent"),
    candidate.excluded && tag("Excluded", "bad"),
    id === asked && tag(ASKED[route], "warn"),
    before && tag(`${PAST[before]} before the change`, "warn"),
    contextTags(candidate.contexts),
    candidate.contexts.flatMap(limitTags),
  );
  const voters = element(
    "p",
    { className: "votes" },
    probability === null && !votes.length ? "No member proposed it" : `${votes.length} of ${count(question.members.length, "vote")}`,
    votes.map((name) => element("span", { className: "vote" }, name)),
    probability !== null && !spans.length && !question.is_answer && element("span", {}, "· implied, not in the text"),
    id === current && !candidate.in_form && element(
      "button",
      { className: "plain exclude", tabIndex: -1, onclick: (event) => event.detail < 2 && exclude(id) },
      candidate.excluded ? "Allow again" : "Exclude everywhere",
      element("kbd", {}, "X"),
    ),
  );
  const definition = candidate.definition && element("p", { className: "definition" }, candidate.definition);
  const origin = candidate.reused_from && element("p", { className: "origin quiet small" }, `Reused from ${candidate.reused_from}`);
  // A probable candidate that is not suggested needs a reason.
  const overlaps = (other) => other.spans.some((a) => spans.some((b) => a.start < b.end && b.start < a.end));
  const winner = !candidate.proposed && !verdict && question.candidates.find((c) => c.suggested && overlaps(c));
  const advice = candidate.suggested
    ? element("span", { className: "advice" }, "Suggested")
    : winner && element("span", { className: "advice lost", title: `Its words went to ${winner.name}` }, "Runner-up");
  const item = element(
    "li",
    {
      className: `candidate ${verdict ?? ""} ${candidate.suggested ? "suggested" : ""}`,
      tabIndex: id === current ? 0 : -1,
      ariaCurrent: String(id === current),
      onclick: () => id !== current && select(id),
    },
    element("div", {}, title, definition, origin, voters),
    element("div", { className: "chance" }, probability === null ? "–" : [percent(probability), bar(probability)], advice),
    element("div", { className: "choices" }, button("accept", "Accept"), button("reject", "Reject"), button("skip", "Skip")),
  );
  item.dataset.id = id;
  return item;
}

function around({ unit, specimen, choices }) {
  const listed = choices.slice(0, MOST_CHOICES).join(" | ") + (choices.length > MOST_CHOICES ? " | …" : "");
  const parts = Object.entries({ Unit: unit, Specimen: specimen, Choices: listed }).filter(([, value]) => value);
  return parts.map(([name, value]) => `${name}: ${value}`).join(" · ");
}

function twins({ identical, is_answer: isAnswer, candidates }) {
  if (identical) return `Your verdicts here are copied to ${count(identical, isAnswer ? "identical choice" : "identical question")}.`;
  return candidates.some((c) => c.copied_from) ? "A copied verdict can be changed here alone." : "";
}

function effect(question) {
  const skipped = question.candidates.filter((c) => c.verdict === "skip" && c.suggested).length;
  const left = skipped ? ` It leaves ${count(skipped, "skipped suggestion")} unconfirmed.` : "";
  const actions = Object.values(defaults(question));
  const accepts = actions.filter((action) => action === "accept").length;
  const rejects = actions.length - accepts;
  const parts = [
    accepts && `accepts ${count(accepts, "suggestion")}`,
    rejects && `rejects ${count(rejects, accepts ? "other" : "candidate")}`,
  ].filter(Boolean);
  if (parts.length) return `This ${parts.join(" and ")}.${left}`;
  return (question.confirmed ? "Confirmed already, so this only moves on." : "This keeps your decisions and moves on.") + left;
}
