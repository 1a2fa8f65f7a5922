import { execFileSync } from "node:child_process";
import { mkdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { REPOSITORY, scratch } from "./support.js";

const SOURCE = join(REPOSITORY, "js");

/** Gives what the program printed. That is in the error too, since `tsc` complains there. */
export function run(program, args, cwd) {
  try {
    return execFileSync(program, args, { cwd, encoding: "utf8" }).trim();
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

/** Installs the packed tarball in a project, and lends it some of the checkout's other packages. */
export function install(project, lent) {
  const folder = scratch();
  const pack = ["pack", "--silent", "--ignore-scripts", "--pack-destination", folder];
  const tarball = run("npm", pack, SOURCE);
  writeFileSync(join(folder, "package.json"), "{}");
  run("npm", ["install", "--silent", "--offline", "--no-audit", `./${tarball}`], folder);
  renameSync(join(folder, "node_modules"), join(project, "node_modules"));
  for (const name of lent) {
    const link = join(project, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(SOURCE, "node_modules", name), link);
  }
}
