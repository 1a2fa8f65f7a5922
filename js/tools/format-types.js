// The scene format's TypeScript types, from its JSON Schema, so that a new driver needs no work here.

/**
 * @typedef {object} Schema
 * @property {string} [$ref]
 * @property {string | string[]} [type]
 * @property {string} [description]
 * @property {unknown} [default]
 * @property {unknown} [const]
 * @property {unknown[]} [enum]
 * @property {Schema[]} [anyOf]
 * @property {Schema[]} [allOf]
 * @property {Schema[]} [oneOf]
 * @property {Schema | Schema[]} [items]
 * @property {number} [maxItems]
 * @property {Record<string, Schema>} [properties]
 * @property {string[]} [required]
 * @property {Schema} [additionalProperties]
 * @property {Schema} [then]
 * @property {Record<string, Schema>} [definitions]
 */

/**
 * What JavaScript may give beside what a file may.
 * @type {Record<string, string>}
 */
const WIDER = {
  EntityName: "number",
  Point: "Float32Array | Float64Array | { x: number; y: number; z: number }",
  Quaternion: "Float32Array | Float64Array | { x: number; y: number; z: number; w: number }",
};

/** @type {(schema: Schema) => string} */
function comment(schema) {
  const fallback = "default" in schema ? ` @default ${JSON.stringify(schema.default)}` : "";
  return schema.description ? `/** ${schema.description}${fallback} */\n` : "";
}

/** @type {(schema: Schema) => string} */
function fields({ properties = {}, required = [] }) {
  const field = (/** @type {[string, Schema]} */ [name, schema]) =>
    `${comment(schema)}${name}${required.includes(name) ? "" : "?"}: ${typeOf(schema)};\n`;
  return Object.entries(properties).map(field).join("");
}

/** @type {(schema: Schema) => string} */
function typeOf(schema) {
  if (schema.$ref) return schema.$ref.replace("#/definitions/", "");
  if (schema.enum) return schema.enum.map((word) => JSON.stringify(word)).join(" | ");
  const choices = schema.anyOf ?? schema.allOf;
  if (choices) return choices.map(typeOf).join(schema.anyOf ? " | " : " & ");
  if (Array.isArray(schema.type)) return schema.type.map((type) => typeOf({ type })).join(" | ");
  if (Array.isArray(schema.items)) return `readonly [${schema.items.map(typeOf).join(", ")}]`;
  if (schema.items) {
    const item = typeOf(schema.items);
    const count = schema.maxItems;
    return count ? `readonly [${Array(count).fill(item).join(", ")}]` : `readonly (${item})[]`;
  }
  if (schema.additionalProperties) return `Record<string, ${typeOf(schema.additionalProperties)}>`;
  if (schema.properties) return `{\n${fields(schema)}}`;
  if (schema.type === "integer") return "number";
  if (["number", "string", "boolean", "null"].includes(schema.type ?? "")) return `${schema.type}`;
  throw new Error(`the schema has a form that is not known: ${JSON.stringify(schema)}`);
}

/** @type {(schema: Schema) => string} */
function commandType({ properties, allOf = [] }) {
  const ops = properties?.op?.oneOf ?? [];
  const variant = (/** @type {Schema} */ op, /** @type {number} */ place) =>
    `| {\n${comment(op)}op: "${op.const}";\nnode?: EntityName;\n${fields(allOf[place]?.then ?? {})}}`;
  return ops.map(variant).join("\n");
}

/** @type {(schema: Schema) => string} */
export function formatTypes({ definitions = {} }) {
  const declare = (/** @type {[string, Schema]} */ [name, schema]) => {
    if (name in WIDER) return `export type ${name} = ${typeOf(schema)} | ${WIDER[name]};`;
    // Interfaces, so that a game can declare components of its own.
    if (name !== "Command" && schema.properties)
      return `export interface ${name} ${typeOf(schema)}`;
    return `export type ${name} = ${name === "Command" ? commandType(schema) : typeOf(schema)};`;
  };
  return `${Object.entries(definitions).map(declare).join("\n")}
export type TimedCommand = Command & { tick: number; node: string };
/** Entities by name. Keys that start with $ are not entities. */
export interface SceneFile {
$timeline?: readonly TimedCommand[];
$axes?: Axes;
$planar?: boolean;
[name: string]: Entity | Axes | boolean | readonly TimedCommand[] | undefined;
}
`;
}

/**
 * The definitions that a value may have, or the items of its lists.
 * @type {(schema: Schema) => string[]}
 */
function kindsOf({ $ref, anyOf, allOf, items = [], additionalProperties }) {
  if ($ref) return [$ref.replace("#/definitions/", "")];
  if (additionalProperties) return kindsOf(additionalProperties).map((kind) => `named ${kind}`);
  return (anyOf ?? allOf ?? [items].flat()).flatMap(kindsOf);
}

/**
 * For `plain.ts`: the kinds of the fields of each object, with `*` for keys of the user's own.
 * @type {(schema: Schema) => string}
 */
export function formatShapes(schema) {
  const { Command = {}, ...definitions } = schema.definitions ?? {};
  const ops = (Command.properties?.op?.oneOf ?? []).map((op, place) => {
    const node = { $ref: "EntityName" };
    const properties = { node, ...Command.allOf?.[place]?.then?.properties };
    return /** @type {const} */ ([`${op.const}`, { properties }]);
  });
  const file = { properties: { ...schema.properties, "*": schema.additionalProperties ?? {} } };
  /** @type {Map<string, [string, string[]][]>} */
  const shapes = new Map();
  for (const [name, { properties }] of [
    ...Object.entries({ ...definitions, SceneFile: file }),
    ...ops,
  ]) {
    if (!properties) continue;
    /** @type {[string, string[]][]} */
    const fields = Object.entries(properties).map(([key, field]) => [key, kindsOf(field)]);
    shapes.set(
      name,
      fields.filter(([, kinds]) => kinds.length > 0),
    );
    for (const kind of fields.flatMap(([, kinds]) => kinds)) {
      if (kind.startsWith("named ")) shapes.set(kind, [["*", [kind.slice("named ".length)]]]);
    }
  }
  const entries = [...shapes].map(
    ([name, fields]) => `["${name}", new Map(${JSON.stringify(fields)})]`,
  );
  return `export const SHAPES = new Map<string, Map<string, string[]>>([\n${entries.join(",\n")}]);\n`;
}
