//! The table as a JSON Schema, for editors.

use serde_json::{Map, Value, json};
use towline::Ease;

use super::commands::TICKS;
use super::fields::{AXES, ENTITY, INDEX, TARGET};
use super::ops::OPS;
use super::{Absent, Field, Kind, Range, Shape};

/// A JSON Schema (draft 7) of scene files, with which editors complete and check them.
///
/// It knows each name in its usual spelling only. Other spellings, and other systems'
/// components, pass unchecked.
pub fn schema() -> String {
    let mut definitions = Definitions::default();
    let commands = OPS.iter().map(|op| {
        json!({
            "if": { "properties": { "op": { "const": op.name() } }, "required": ["op"] },
            "then": definitions.object(&op.shape, false),
        })
    });
    let commands: Vec<_> = commands.collect();
    let ops = OPS
        .iter()
        .map(|op| json!({ "const": op.name(), "description": op.doc }));
    let command = json!({
        "type": "object",
        "properties": {
            "op": { "oneOf": ops.collect::<Vec<_>>() },
            "node": { "type": "string", "description": "The entity to act on." },
        },
        "required": ["op"],
        "allOf": commands,
    });
    let eases: Vec<_> = Ease::ALL.iter().map(|ease| ease.name()).collect();
    let shared = [
        ("Command", command),
        ("Ease", json!({ "enum": eases })),
        ("EntityName", json!({ "type": "string" })),
        ("Point", numbers(3)),
        ("Quaternion", numbers(4)),
    ];
    (definitions.0).extend(shared.map(|(name, definition)| (name.to_owned(), definition)));

    let timed = json!({ "properties": { "tick": number(TICKS) }, "required": ["tick", "node"] });
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "towline scene",
        "description": "Entities by name. Keys that start with $ are not entities.",
        "type": "object",
        "allowComments": true,
        "allowTrailingCommas": true,
        "properties": {
            "$schema": { "type": "string" },
            "$axes": definitions.reference(&AXES, false),
            "$planar": {
                "type": "boolean",
                "description": "Every driver keeps to its own entity's z. The axes are then +x forward and +z up by default.",
            },
            "$timeline": {
                "description": "Commands, each run at the start of its tick.",
                "type": "array",
                "items": { "allOf": [link("Command"), timed] },
            },
            "$state": { "type": "object", "description": "Written by towline in a saved state." },
        },
        "patternProperties": { "^\\$": {} },
        "additionalProperties": definitions.reference(&ENTITY, false),
        "definitions": definitions.0,
    });
    format!("{schema:#}\n")
}

#[derive(Default)]
struct Definitions(Map<String, Value>);

impl Definitions {
    fn reference(&mut self, shape: &Shape, is_patch: bool) -> Value {
        let name = format!("{}{}", shape.name, if is_patch { "Patch" } else { "" });
        if !self.0.contains_key(&name) {
            let definition = self.object(shape, is_patch);
            self.0.insert(name.clone(), definition);
        }
        link(&name)
    }

    fn object(&mut self, shape: &Shape, is_patch: bool) -> Value {
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for field in shape.fields {
            let property = self.field(field, is_patch);
            for name in field.names() {
                properties.insert(name.to_owned(), property.clone());
            }
            if field.absent == Absent::Required {
                required.push(field.name);
            }
        }
        let mut object = json!({ "type": "object", "properties": properties });

        if !is_patch && !required.is_empty() {
            object["required"] = json!(required);
        }
        if !is_patch && !shape.rivals[0].is_empty() {
            let any_of = |names: &[&str]| {
                let each = names.iter().map(|name| json!({ "required": [name] }));
                json!({ "anyOf": each.collect::<Vec<_>>() })
            };
            object["not"] = json!({ "allOf": shape.rivals.map(any_of) });
        }
        object
    }

    fn field(&mut self, field: &Field, is_patch: bool) -> Value {
        let mut property = self.kind(field.kind, is_patch);
        if is_patch && field.absent != Absent::Required {
            property = json!({ "anyOf": [property, { "type": "null" }] });
        } else if property.get("$ref").is_some() {
            // Draft 7 ignores whatever stands beside a reference.
            property = json!({ "allOf": [property] });
        }
        property["description"] = json!(field.doc);
        match field.absent {
            Absent::Number(default) => property["default"] = json!(default),
            Absent::Flag(default) => property["default"] = json!(default),
            Absent::Word(default) => property["default"] = json!(default),
            Absent::Required if matches!(field.kind, Kind::List(_)) => {
                property["minItems"] = json!(1)
            }
            Absent::Required | Absent::Optional => {}
        }
        property
    }

    fn kind(&mut self, kind: Kind, is_patch: bool) -> Value {
        let string = json!({ "type": "string" });
        match kind {
            Kind::Number(range) => number(range),
            Kind::Flag => json!({ "type": "boolean" }),
            Kind::Text | Kind::PathName(_) => string,
            Kind::Entity | Kind::LooseEntity => link("EntityName"),
            Kind::EntityOrNull => json!({ "anyOf": [link("EntityName"), { "type": "null" }] }),
            Kind::Word(words) => json!({ "enum": words }),
            Kind::OpenWord(words) => json!({ "anyOf": [{ "enum": words }, string] }),
            Kind::Ease => link("Ease"),
            Kind::Color => {
                json!({ "anyOf": [string, number(Range::Whole(0, 0xff_ffff)), link("Point")] })
            }
            Kind::WordOr(words, shape) => {
                json!({ "anyOf": [{ "enum": words }, self.reference(shape, false)] })
            }
            Kind::TextOr(shape) => json!({ "anyOf": [string, self.reference(shape, false)] }),
            Kind::Texts => json!({ "type": "object", "additionalProperties": string }),
            Kind::Clip | Kind::Bone => json!({ "anyOf": [string, number(INDEX)] }),
            Kind::Point | Kind::Size | Kind::Direction => link("Point"),
            Kind::Scale => json!({ "anyOf": [link("Point"), number(Range::Any)] }),
            Kind::BlendPoint => json!({ "anyOf": [number(Range::Any), numbers(2)] }),
            Kind::Rotation => json!({ "anyOf": [link("Quaternion"), number(Range::Any)] }),
            Kind::Target => json!({ "anyOf": [link("Point"), self.reference(&TARGET, false)] }),
            Kind::Limits => json!({
                "type": "array",
                "items": [{ "type": "number", "maximum": 0 }, number(Range::NotNegative)],
                "minItems": 2,
                "maxItems": 2,
            }),
            Kind::AxisSet => json!({ "type": ["boolean", "string"], "pattern": "^[xyzXYZ]*$" }),
            Kind::Several(shape) => {
                let list = json!({ "type": "array", "items": self.reference(shape, false) });
                json!({ "anyOf": [self.reference(shape, is_patch), list] })
            }
            Kind::Object(shape) => self.reference(shape, is_patch),
            Kind::Patch(shape) => self.reference(shape, true),
            Kind::List(kind) => json!({ "type": "array", "items": self.kind(*kind, false) }),
            Kind::Named(shape) => {
                json!({ "type": "object", "additionalProperties": self.reference(shape, is_patch) })
            }
            Kind::Command => link("Command"),
        }
    }
}

fn link(name: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{name}") })
}

fn number(range: Range) -> Value {
    match range {
        Range::Any => json!({ "type": "number" }),
        Range::Positive => json!({ "type": "number", "exclusiveMinimum": 0 }),
        Range::NotNegative => json!({ "type": "number", "minimum": 0 }),
        Range::Share => json!({ "type": "number", "minimum": 0, "maximum": 1 }),
        Range::Whole(low, high) => json!({ "type": "integer", "minimum": low, "maximum": high }),
    }
}

fn numbers(count: usize) -> Value {
    json!({ "type": "array", "items": { "type": "number" }, "minItems": count, "maxItems": count })
}
