/** Run an action once calls to it have paused. */
export function debounced(action, milliseconds) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}

let isPressed = false;
const waiting = [];

/** A click is lost if its element is drawn again between the press and the release. */
export const afterClick = () => new Promise((go) => (isPressed ? waiting.push(go) : go()));

function release() {
  isPressed = false;
  for (const go of waiting.splice(0)) setTimeout(go); // the click is sent just after the release
}

addEventListener("pointerdown", ({ target, button }) => {
  isPressed = button === 0 && target.matches(".result *:not(input)");
});
for (const type of ["pointerup", "pointercancel", "contextmenu"]) addEventListener(type, release);
