// Loaded before Streamlit's own script.

// One move is one history entry. Streamlit adds one for every write to the address, and a page that opens writes its
// run and fold there. So only the first write after a press adds an entry, and the others amend it.
let pressed = false;
for (const kind of ["pointerdown", "keydown", "drop"]) addEventListener(kind, () => (pressed = true), true);
// Choosing a file counts as a press. Other inputs also fire this event when a page takes them away.
addEventListener("change", (event) => (pressed ||= event.target.type === "file"), true);
addEventListener("popstate", () => (pressed = false));
const push = history.pushState;
history.pushState = (...entry) => {
  (pressed ? push : history.replaceState).apply(history, entry);
  pressed = false;
};

// The second click of a double click would fall on whatever action has been drawn in that place since the first.
addEventListener(
  "click",
  (event) => {
    if (event.detail > 1 && event.target.closest('[class*="st-key-action-"]')) event.stopPropagation();
  },
  true,
);
