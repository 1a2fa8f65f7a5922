//! Files with enough entities for a second thread to read some of them.

use towline_io::{SceneError, Stage};

const COUNT: usize = 6000;

/// A chain with entity `i` on line `i + 1`, one unit past its parent. `more` adds to its components.
fn chain(more: impl Fn(usize) -> &'static str) -> Result<Stage, SceneError> {
    let entity = |i: usize| {
        let parent = i
            .checked_sub(1)
            .map(|parent| format!(r#","Parent":{{"entity":"n{parent}"}}"#));
        let (parent, more) = (parent.unwrap_or_default(), more(i));
        format!(r#""n{i}":{{"components":{{"Transform":{{"x":1}}{parent}{more}}}}}"#)
    };
    let entities: Vec<_> = (0..COUNT).map(entity).collect();
    Stage::from_bytes(format!("{{{}}}", entities.join(",\n")), "long.json", None)
}

#[test]
fn entities_keep_their_order_and_warnings_their_first_place_and_their_count() {
    let mut stage = chain(|i| match i % 1000 {
        300 => r#","Health":5"#,
        700 => r#","Follow":{"target":"nobody at all"}"#,
        _ => "",
    })
    .unwrap();
    assert_eq!(stage.entities().count(), COUNT);
    for (i, entity) in stage.entities().enumerate() {
        assert_eq!(entity.name(), format!("n{i}"));
        let x = stage.scene().world_position(entity.node()).unwrap().x;
        assert_eq!(x, (i + 1) as f64);
        assert_eq!(
            entity.foreign_component("Health").is_some(),
            i % 1000 == 300
        );
    }
    let [unknown, nobody] = &stage.take_warnings()[..] else {
        panic!("expected two warnings");
    };
    assert!(unknown.starts_with("long.json:301:") && unknown.ends_with("(and 5 more like it)"));
    assert!(nobody.starts_with("long.json:701:"), "{nobody}");
}

#[test]
fn the_error_is_the_first_in_the_file() {
    for first in [5, 300, 700, COUNT - 1] {
        let error = chain(|i| {
            if i < first {
                ""
            } else {
                r#","Velocity":{"vx":true}"#
            }
        })
        .unwrap_err();
        assert_eq!(error.line_and_column().unwrap().0, first + 1);
        let message = format!("entity \"n{first}\", Velocity.vx: expected a number, found true");
        assert_eq!(error.message(), message);
    }
}
