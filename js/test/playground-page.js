// Drives the built page in headless Chromium. SCREENSHOTS names a folder to keep pictures in.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after } from "node:test";
import { init, Scene } from "towline-wasm";
import { serve } from "../tools/serve.js";
import { buildSite } from "../tools/site.js";
import { launch } from "./browser.js";
import { scratch, towline } from "./support.js";

const site = join(scratch(), "site");
await Promise.all([init(), buildSite(site)]);
const [server, browser] = [await serve(site, 0), await launch()];
after(() => Promise.all([server.close(), browser.close()]));

export const entity = (components) => ({ components: { Transform: {}, ...components } });

/** A paused page, which fails its test if it throws or asks for anything from elsewhere. */
export async function visit(t, scene, options = {}) {
  const page = await browser.newPage({
    viewport: { width: 900, height: 560 },
    reducedMotion: "reduce",
    ...options,
  });
  page.setDefaultTimeout(30_000);
  const [faults, folder] = [[], scratch()];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on(
    "console",
    (message) => /Content Security/.test(message.text()) && faults.push(message.text()),
  );
  page.on("request", (request) => {
    const url = request.url();
    if (!/^(blob|data):/.test(url) && !url.startsWith(server.url)) faults.push(url);
  });
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(`${server.url}#${scene}`);
  await page.locator("#digest:not(:empty)").waitFor();

  /** Waits until the page has reached the tick that it seeks, and has drawn it. */
  const settle = () =>
    page.evaluate(async () => {
      const frame = () => new Promise(requestAnimationFrame);
      await frame();
      do await frame();
      while (document.getElementById("stage").ariaBusy === "true");
    });
  const text = (id) => settle().then(() => page.locator(id).textContent());
  const fetch = async (button) => {
    const [download] = await Promise.all([page.waitForEvent("download"), page.click(button)]);
    const path = join(folder, download.suggestedFilename());
    await download.saveAs(path);
    return readFileSync(path);
  };
  return {
    page,
    folder,
    text,
    fetch,
    settle,
    url: server.url,
    value: (id) => settle().then(() => page.inputValue(id)),
    tick: async () => Number((await text("#clock")).split(" ")[1]),
    seek: (tick) => page.fill("#scrub", `${tick}`).then(settle),
    state: async (models) => settle().then(async () => new Scene(await fetch("#save"), { models })),
    /** Runs a command that the page shows, in the folder of its downloads and of what was dropped. */
    native: async (id = "#command") => towline((await text(id)).split(" ").slice(1), folder),
    /** Replaces the editor's text, and waits until the page has run it or refused it. */
    async type(source) {
      await page.fill("#text", source);
      await page.evaluate(() => new Promise((done) => setTimeout(done, 400)));
      await settle();
    },
    /** Presses the mouse in the middle of the view, and moves it to the right. */
    async pull(pixels) {
      await settle();
      const { x, y, width, height } = await page.locator("#canvas").boundingBox();
      await page.mouse.move(x + width / 2, y + height / 2);
      await page.mouse.down();
      await page.mouse.move(x + width / 2 + pixels, y + height / 2, { steps: 3 });
    },
    /** The share of the view that is bright red. */
    redShare: () =>
      settle().then(async () => {
        const png = await page.locator("#canvas").screenshot();
        return page.evaluate(async (base64) => {
          const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
          const image = await createImageBitmap(new Blob([bytes]));
          const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
          context.drawImage(image, 0, 0);
          const { data } = context.getImageData(0, 0, image.width, image.height);
          const red = data.filter((r, at) => at % 4 === 0 && r > 100 && r > 3 * data[at + 1]);
          return red.length / (image.width * image.height);
        }, png.toString("base64"));
      }),
    async picture(name) {
      await settle();
      if (name && process.env.SCREENSHOTS)
        await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
      return page.locator("#canvas").screenshot();
    },
    /** `files` has the contents of each name. They are put in the folder too, as a user's are. */
    async drop(files) {
      for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, name), bytes);
      const dataTransfer = await page.evaluateHandle(
        (files) => {
          const transfer = new DataTransfer();
          for (const [name, bytes] of files)
            transfer.items.add(new File([new Uint8Array(bytes)], name));
          return transfer;
        },
        Object.entries(files).map(([name, bytes]) => [name, [...Buffer.from(bytes)]]),
      );
      await page.dispatchEvent("#text", "drop", { dataTransfer });
    },
    chosen: (name) =>
      page.waitForFunction((name) => document.getElementById("scenes").value === name, name),
  };
}
