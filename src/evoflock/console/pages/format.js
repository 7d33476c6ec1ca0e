// Numbers and words as the pages show them.

export const total = (numbers) => Object.values(numbers).reduce((sum, number) => sum + number, 0);
export const capital = (word) => word[0].toUpperCase() + word.slice(1);
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const compact = new Intl.NumberFormat("en", { notation: "compact" }).format; // made once: that is the slow part
export const percent = (share) => `${Math.round(100 * share)}%`;
export const dateAndTime = (seconds) => new Date(1000 * seconds).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
