// Numbers as they are read on a screen.

/** 0.5, 0.0345, 9.2e-5. Never rounded up to a certainty or down to an impossibility. */
export function chance(probability) {
  if (probability > 0 && probability < 0.001) return probability.toExponential(1);
  if (probability > 0.999 && probability < 1 - 1e-12)
    return Math.min(probability, 0.9999).toFixed(4);
  return String(Number(probability.toPrecision(3)));
}

/** Fixed decimals, with a true minus sign. */
export function decimal(number, places = 3) {
  return number
    .toLocaleString("en", { minimumFractionDigits: places, maximumFractionDigits: places })
    .replace(/^-(?=[0.]*$)/, "")
    .replace("-", "−");
}

/** Like `chance`, it says 0% and 100% only of exactly 0 and 1. */
export function percent(share) {
  if (share > 0 && share < 0.001) return "< 0.1%";
  if (share > 0.999 && share < 1) return "> 99.9%";
  return `${Number((share * 100).toFixed(1))}%`;
}

/** For tight places. */
export function wholePercent(share) {
  return share < 0.005
    ? "<1%"
    : share >= 0.995 && share < 1
      ? ">99%"
      : `${Math.round(share * 100)}%`;
}

const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });

export function ordinal(rank) {
  return decimal(rank, 0) + ({ one: "st", two: "nd", few: "rd" }[ORDINALS.select(rank)] ?? "th");
}

export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
