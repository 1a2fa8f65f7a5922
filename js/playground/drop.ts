// Files that the user drops on the page or picks.

import { element, onClick } from "./page.js";

export function onFiles(open: (files: File[]) => void): void {
  const picker = element("files", HTMLInputElement);
  onClick("open", () => picker.click());
  picker.addEventListener("change", () => {
    open([...(picker.files ?? [])]);
    picker.value = "";
  });
  for (const type of ["dragover", "dragleave", "drop"] as const) {
    window.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") open([...event.dataTransfer.files]);
    });
  }
}

/** As the command reads it: UTF-16 if it has that mark, and otherwise UTF-8. Lines end as the editor's do. */
export function textOf(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).replace(/\r\n?/g, "\n"));
    reader.onerror = () => reject(new Error(`${file.name}: ${reader.error?.message}`));
    reader.readAsText(file);
  });
}
