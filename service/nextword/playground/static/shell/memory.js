// What is kept across a reload. A browser that blocks cookies throws here, and then keeps nothing.

const PREFIX = "nextword.";

function attempt(action, otherwise) {
  try {
    return action();
  } catch {
    return otherwise;
  }
}

function memory(storageName) {
  return {
    get: (name) => attempt(() => window[storageName].getItem(PREFIX + name), null),
    /** Null removes the name. The result is false if the browser refused, as it does when full. */
    set: (name, value) =>
      attempt(() => {
        if (value === null) window[storageName].removeItem(PREFIX + name);
        else window[storageName].setItem(PREFIX + name, value);
        return true;
      }, false),
    names: () =>
      attempt(() => Object.keys(window[storageName]), [])
        .filter((key) => key.startsWith(PREFIX))
        .map((key) => key.slice(PREFIX.length)),
  };
}

export const thisTab = memory("sessionStorage");
export const thisBrowser = memory("localStorage");
