import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";

test("the module is under 3 MB", () => {
  const { size } = statSync(new URL("../dist/generated/towline_bg.wasm", import.meta.url));
  assert.ok(
    size < 3_000_000,
    `it has ${size} bytes; docs/architecture.md says what keeps it small`,
  );
});
