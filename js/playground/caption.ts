import type { SceneEvent } from "towline-wasm";

/** An event as a sentence. */
export function caption({ kind, node, other, path, name, reason }: SceneEvent): string {
  switch (kind) {
    case "attached":
      return `${node} attaches to ${other ?? "its parent"}`;
    case "detached":
      return `${node} lets go of ${other ?? "its parent"}`;
    case "despawned":
      return `${node} is gone`;
    case "pathActivated":
      return `${node} starts “${path}”`;
    case "pathComplete":
      return `${node} finishes “${path}”`;
    case "targetLost":
      return `${node} has lost ${other ?? "its target"}`;
    case "gateCleared":
      return `${node} clears ${other ?? "a gate"}`;
    case "marker":
      return `${node} passes the marker “${name}”`;
    case "clipFinished":
      return `${node} finishes ${name ? `the clip “${name}”` : "its clip"}`;
    case "railEnd":
      return `${node} reaches the end of ${other ?? "its rail"}`;
    case "refused":
      return `A command for ${node} was refused: ${reason}`;
  }
}
