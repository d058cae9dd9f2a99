// The name that decisions are recorded under. It is asked for once, before the first of them.

import { $, element, fill } from "./common.js";

export function setUpReviewer(earlier) {
  fill($("reviewers"), earlier.map((value) => element("option", { value })));
  $("reviewer").value = localStorage.reviewer ?? "";
  $("reviewer").oninput = () => (localStorage.reviewer = $("reviewer").value);
}

export async function reviewer() {
  if (!$("reviewer").value.trim() && !localStorage.nameless) {
    const dialog = $("ask");
    dialog.returnValue = $("name").value = "";
    dialog.showModal();
    await new Promise((closed) => (dialog.onclose = closed));
    if (!dialog.returnValue) throw new Error("give a name, or choose to record none");
    localStorage.reviewer = $("reviewer").value = dialog.returnValue === "named" ? $("name").value.trim() : "";
    if (!$("reviewer").value) localStorage.nameless = "yes";
    document.activeElement.blur();
  }
  return $("reviewer").value;
}
