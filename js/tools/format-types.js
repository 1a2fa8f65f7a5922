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
    `| {\n${comment(op)}op: "${op.const}";\nnode?: string;\n${fields(allOf[place]?.then ?? {})}}`;
  return ops.map(variant).join("\n");
}

/** @type {(schema: Schema) => string} */
export function formatTypes({ definitions = {} }) {
  const declare = (/** @type {[string, Schema]} */ [name, schema]) => {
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
[name: string]: Entity | Axes | readonly TimedCommand[] | undefined;
}
`;
}
