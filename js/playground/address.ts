// The part of the page's address after `#`, which names the scene.

export function nameInAddress(): string {
  const name = location.hash.slice(1);
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

/** With `isVisit`, the browser's Back button leads to the scene before. */
export function showInAddress(name: string, isVisit: boolean): void {
  if (name === nameInAddress()) return;
  history[isVisit ? "pushState" : "replaceState"](null, "", `#${encodeURIComponent(name)}`);
}
