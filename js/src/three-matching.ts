// Finds a file's nodes among three.js's objects. The loader's own `associations` know no copies,
// and only the last of a file's scenes.

import type { GltfFile, Object3D } from "./three-objects.js";

type Nodes = NonNullable<GltfFile["nodes"]>;

/** The objects below `root` that stand for nodes of the file, each with the node's index. */
export function matchNodes(file: GltfFile, root: Object3D): Map<Object3D, number> {
  const { nodes = [], scenes = [], scene = 0 } = file;
  let best = { found: new Map<Object3D, number>(), score: 0 };
  for (const { nodes: tops = [] } of [scenes[scene] ?? {}, ...scenes.toSpliced(scene, 1)]) {
    const found = new Map<Object3D, number>();
    const score = matchBelow(nodes, tops, root, found);
    if (score > best.score) best = { found, score };
  }
  matchMoved(nodes, root, best.found);
  return best.found;
}

/** Goes down both trees. Gives how alike they are. */
function matchBelow(
  nodes: Nodes,
  tops: number[],
  root: Object3D,
  found: Map<Object3D, number>,
): number {
  let total = 0;
  const families: [number[], Object3D][] = [[tops, root]];
  for (const [indices, parent] of families) {
    const byName = groupByName(parent.children.filter((child) => !found.has(child)));
    // From the last, because the loader puts a mesh's own parts before the children of its node.
    for (const index of indices.toReversed()) {
      const node = nodes[index] ?? {};
      const candidates = byName.get(node.name || undefined) ?? [];
      const [place, score] = likeliest(node, candidates);
      const [object] = candidates.splice(place, 1);
      if (!object) continue;
      found.set(object, index);
      families.push([node.children ?? [], object]);
      total += score;
    }
  }
  return total;
}

/** The place of the last candidate that is most like the node, and how like it that is. */
function likeliest(node: Nodes[number], candidates: Object3D[]): [number, number] {
  const [x, y, z] = node.matrix?.slice(12) ?? node.translation ?? [0, 0, 0];
  let best: [number, number] = [0, 0];
  for (let place = candidates.length - 1; place >= 0 && best[1] < 4; place--) {
    const { position, children } = candidates[place] as Object3D;
    const isInPlace = position.x === x && position.y === y && position.z === z;
    const hasChildren = children.length >= (node.children?.length ?? 0);
    const score = 1 + 2 * Number(isInPlace) + Number(hasChildren);
    if (score > best[1]) best = [place, score];
  }
  return best;
}

/** Finds by name, with what is below it, each node that a user has wrapped or moved. */
function matchMoved(nodes: Nodes, root: Object3D, found: Map<Object3D, number>): void {
  if (found.size === nodes.length) return;
  const taken = new Set(found.values());
  const lost = new Map<unknown, number>();
  for (const [index, { name }] of nodes.entries()) {
    if (name && !taken.has(index) && !lost.has(name)) lost.set(name, index);
  }
  const below = [root];
  for (const object of below) {
    const index = lost.get(object.userData.name);
    if (index !== undefined && !found.has(object)) {
      found.set(object, index);
      matchBelow(nodes, nodes[index]?.children ?? [], object, found);
    }
    if (found.get(object) === index) lost.delete(object.userData.name);
    for (const child of object.children) below.push(child);
  }
}

function groupByName(objects: Object3D[]): Map<unknown, Object3D[]> {
  const groups = new Map<unknown, Object3D[]>();
  for (const object of objects) {
    const { name } = object.userData;
    if (groups.get(name)?.push(object) === undefined) groups.set(name, [object]);
  }
  return groups;
}
