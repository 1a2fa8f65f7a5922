// Small helpers for the page. Text from files only ever goes in as text.

export function element<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

/** Leaves the same text alone, so that it can be selected while the scene is paused. */
export function setText(id: string, text: string): void {
  const target = element(id, HTMLElement);
  if (target.textContent !== text) target.textContent = text;
}

export function onClick(id: string, action: () => void): void {
  element(id, HTMLButtonElement).addEventListener("click", action);
}

const GONE = " (not there now)";

/**
 * What was chosen stays so if it is among the options. With `keepsChoice` it stays even if it is not,
 * for an entity that lives only at other ticks.
 */
export function setOptions(
  select: HTMLSelectElement,
  given: [value: string, label: string][],
  { keepsChoice = false } = {},
): void {
  const [chosen, options] = [select.selectedOptions[0], [...given]];
  if (keepsChoice && chosen && !given.some(([value]) => value === chosen.value)) {
    options.push([chosen.value, chosen.text.endsWith(GONE) ? chosen.text : chosen.text + GONE]);
  }
  const isSame = (option: HTMLOptionElement, place: number) =>
    option.value === options[place]?.[0] && option.textContent === options[place][1];
  if (select.length === options.length && [...select.options].every(isSame)) return;
  select.replaceChildren();
  for (const [value, label] of options)
    select.add(new Option(label, value, false, value === chosen?.value));
}

export function download(name: string, contents: BlobPart): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([contents], { type: "application/json" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Shows why something could not be done. The empty string clears it. */
export function notify(message: string): void {
  setText("notice", message);
  element("dismiss", HTMLElement).hidden = message === "";
}
