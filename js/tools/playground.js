// Builds the package and the page, and serves the page: npm run playground [-- PORT]

import { fileURLToPath } from "node:url";
import { serve } from "./serve.js";
import { buildSite } from "./site.js";

const port = process.argv[2] ?? "8347";
if (!/^\d{1,5}$/.test(port) || Number(port) > 65535) {
  console.error(`error: ${JSON.stringify(port)} is not a port from 0 to 65535`);
  process.exit(2);
}
await import("./build.js");
const site = fileURLToPath(new URL("../site", import.meta.url));
await buildSite(site);
try {
  const { url } = await serve(site, Number(port));
  console.log(`The playground is at ${url} until you press Ctrl-C.`);
} catch (error) {
  console.error(`error: cannot serve on port ${port}; name another (${error})`);
  process.exit(1);
}
