//! The triangles of every shape, within −1..1 on each axis.

mod welded;

use std::f64::consts::TAU;
use std::sync::LazyLock;

use towline::glam::{DVec2, DVec3, dvec2, dvec3};
use towline::math::{Rng, sin_cos};

pub(crate) use welded::{MOST_POINTS, MOST_TRIANGLES, Mesh};

/// Anticlockwise when seen from outside.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Triangle {
    pub(crate) corners: [DVec3; 3],
    pub(crate) normals: [DVec3; 3],
    pub(crate) finish: Finish,
}

/// How a triangle takes the shape's colour and the light.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Finish {
    Paint,
    Trim,
    Stone,
    Glass,
    Flame,
    Neon,
}

pub(crate) const ROCK_VARIANTS: usize = 6;

const SQUARE: [DVec2; 4] = [
    dvec2(1.0, 1.0),
    dvec2(-1.0, 1.0),
    dvec2(-1.0, -1.0),
    dvec2(1.0, -1.0),
];

const DIAMOND: [DVec2; 4] = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];

const CHAMFERED: [DVec2; 8] = [
    dvec2(1.0, 0.55),
    dvec2(0.55, 1.0),
    dvec2(-0.55, 1.0),
    dvec2(-1.0, 0.55),
    dvec2(-1.0, -0.55),
    dvec2(-0.55, -1.0),
    dvec2(0.55, -1.0),
    dvec2(1.0, -0.55),
];

pub(crate) static PLANE: LazyLock<Mesh> = LazyLock::new(|| {
    let mut mesh = Vec::new();
    let [a, b, c, d] = SQUARE.map(|p| dvec3(p.x, 0.0, p.y));
    quad(&mut mesh, [a, b, c, d], Finish::Paint);
    quad(&mut mesh, [d, c, b, a], Finish::Paint);
    mesh.into()
});

pub(crate) static CUBOID: LazyLock<Mesh> = LazyLock::new(|| {
    let ends = [[0.0, 0.0, -1.0, 1.0, 1.0], [0.0, 0.0, 1.0, 1.0, 1.0]];
    loft(&SQUARE, &ends, Finish::Paint).into()
});

pub(crate) static SPHERE: LazyLock<Mesh> = LazyLock::new(|| {
    smooth(24, 12, Finish::Paint, |around, along| {
        let point = globe(around, along);
        (point, point)
    })
    .into()
});

pub(crate) static CYLINDER: LazyLock<Mesh> = LazyLock::new(|| {
    const SIDES: u32 = 24;
    let rim = |around: f64, y: f64| dvec3(circle(around).y, y, circle(around).x);
    let mut mesh = smooth(SIDES, 1, Finish::Paint, |around, along| {
        (rim(around, 2.0 * along - 1.0), rim(around, 0.0))
    });
    for side in 0..SIDES {
        let [a, b] = [side, side + 1].map(|i| f64::from(i) / f64::from(SIDES));
        let top = [DVec3::Y, rim(a, 1.0), rim(b, 1.0)];
        let bottom = [DVec3::NEG_Y, rim(b, -1.0), rim(a, -1.0)];
        mesh.extend([top, bottom].map(|cap| flat(cap, Finish::Paint)));
    }
    mesh.into()
});

/// Ever thicker, for rings so far off that a thin one would break up.
pub(crate) static RINGS: LazyLock<[Mesh; 3]> = LazyLock::new(|| [0.055, 0.1, 0.18].map(ring));

fn ring(tube: f64) -> Mesh {
    smooth(36, 6, Finish::Neon, |around, along| {
        let outward = circle(around).extend(0.0);
        let normal = outward * circle(along).x + DVec3::Z * circle(along).y;
        (outward * (1.0 - tube) + normal * tube, normal)
    })
    .into()
}

pub(crate) static ROCKS: LazyLock<[Mesh; ROCK_VARIANTS]> = LazyLock::new(|| {
    std::array::from_fn(|variant| {
        // A coarse globe with random slices cut off it.
        let mut rng = Rng::new(variant as u64);
        let cuts: [(DVec3, f64); 16] = std::array::from_fn(|_| {
            let normal = globe(rng.next_f64(), 0.1 + 0.8 * rng.next_f64());
            (normal, 0.66 + 0.24 * rng.next_f64())
        });
        let rough = smooth(11, 7, Finish::Stone, |around, along| {
            let ray = globe(around, along);
            let reach = cuts.map(|(normal, at)| at / ray.dot(normal).max(at));
            (ray * reach.into_iter().fold(1.0, f64::min), ray)
        });
        Vec::from_iter(rough.iter().map(|t| flat(t.corners, t.finish))).into()
    })
});

pub(crate) static SHIP: LazyLock<Mesh> = LazyLock::new(|| {
    let hull = [
        [0.0, -0.1, -0.8, 0.28, 0.42],
        [0.0, -0.1, -0.3, 0.38, 0.6],
        [0.0, -0.15, 0.35, 0.3, 0.48],
        [0.0, -0.35, 1.0, 0.03, 0.06],
    ];
    let canopy = [
        [0.0, 0.4, -0.15, 0.1, 0.1],
        [0.0, 0.35, 0.2, 0.2, 0.38],
        [0.0, 0.1, 0.62, 0.08, 0.08],
    ];
    let fin = [[0.0, 0.65, -0.85, 0.04, 0.35], [0.0, 0.4, -0.25, 0.04, 0.0]];
    let mut mesh = loft(&CHAMFERED, &hull, Finish::Paint);
    mesh.extend(loft(&CHAMFERED, &canopy, Finish::Glass));
    mesh.extend(loft(&SQUARE, &fin, Finish::Paint));
    for side in [-1.0, 1.0] {
        let wing = [
            [0.55 * side, -0.2, -0.65, 0.4, 0.08],
            [0.55 * side, -0.2, -0.35, 0.4, 0.1],
            [0.25 * side, -0.2, 0.35, 0.05, 0.05],
        ];
        let pod = |z, size: f64| [0.82 * side, -0.2, z, 0.18 * size, 0.32 * size];
        let engine = [pod(-0.7, 1.0), pod(-0.25, 1.0), pod(0.0, 0.5)];
        let flame = [pod(-1.0, 0.3), pod(-0.7, 0.9)];
        mesh.extend(loft(&SQUARE, &wing, Finish::Paint));
        mesh.extend(loft(&CHAMFERED, &engine, Finish::Trim));
        mesh.extend(loft(&CHAMFERED, &flame, Finish::Flame));
    }
    mesh.into()
});

pub(crate) static CAR: LazyLock<Mesh> = LazyLock::new(|| {
    let ring = |z, size| [0.0, 0.0, z, size, size];
    let spine = [(-1.0, 0.3), (-0.85, 0.7), (0.85, 0.7), (1.0, 0.3)].map(|(z, size)| ring(z, size));
    let mut mesh = loft(&CHAMFERED, &spine, Finish::Trim);
    for (from, to) in [(-0.82, -0.06), (0.06, 0.82)] {
        let hold = [ring(from, 1.0), ring(to, 1.0)];
        mesh.extend(loft(&CHAMFERED, &hold, Finish::Paint));
    }
    mesh.into()
});

pub(crate) static BONE: LazyLock<Mesh> = LazyLock::new(|| {
    let rings = [(0.0, 0.3), (0.2, 1.0), (1.0, 0.25)].map(|(z, size)| [0.0, 0.0, z, size, size]);
    loft(&DIAMOND, &rings, Finish::Paint).into()
});

fn circle(turns: f64) -> DVec2 {
    let (sin, cos) = sin_cos(turns * TAU);
    dvec2(cos, sin)
}

/// A point of the unit sphere: `around` Z in turns, and `along` from pole to pole.
fn globe(around: f64, along: f64) -> DVec3 {
    let latitude = circle(along / 2.0);
    (circle(around) * latitude.y).extend(-latitude.x)
}

fn flat(corners: [DVec3; 3], finish: Finish) -> Triangle {
    let [a, b, c] = corners;
    Triangle {
        corners,
        normals: [(b - a).cross(c - a).normalize_or_zero(); 3],
        finish,
    }
}

fn quad(mesh: &mut Vec<Triangle>, [a, b, c, d]: [DVec3; 4], finish: Finish) {
    mesh.extend([flat([a, b, c], finish), flat([a, c, d], finish)]);
}

/// A closed hull through copies of an anticlockwise outline, each given as
/// `[x, y, z, half width, half height]` in rising z.
fn loft(outline: &[DVec2], rings: &[[f64; 5]], finish: Finish) -> Vec<Triangle> {
    let corner = |[x, y, z, width, height]: [f64; 5], i: usize| {
        (dvec2(x, y) + outline[i % outline.len()] * dvec2(width, height)).extend(z)
    };
    let mut mesh = Vec::new();
    for &[back, front] in rings.array_windows() {
        for i in 0..outline.len() {
            let side = [(back, i), (back, i + 1), (front, i + 1), (front, i)];
            quad(&mut mesh, side.map(|(ring, i)| corner(ring, i)), finish);
        }
    }
    let (tail, nose) = (rings[0], rings[rings.len() - 1]);
    for i in 1..outline.len() - 1 {
        mesh.push(flat([0, i + 1, i].map(|i| corner(tail, i)), finish));
        mesh.push(flat([0, i, i + 1].map(|i| corner(nose, i)), finish));
    }
    mesh
}

/// A curved sheet, from its point and normal over the unit square.
fn smooth(
    columns: u32,
    rows: u32,
    finish: Finish,
    at: impl Fn(f64, f64) -> (DVec3, DVec3),
) -> Vec<Triangle> {
    let mut mesh = Vec::new();
    let share = |part: u32, whole: u32| f64::from(part) / f64::from(whole);
    for (i, j) in (0..columns).flat_map(|i| (0..rows).map(move |j| (i, j))) {
        let vertex = |(i, j)| at(share(i, columns), share(j, rows));
        let [a, b, c, d] = [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)].map(vertex);
        mesh.extend([[a, b, c], [a, c, d]].map(|vertices| Triangle {
            corners: vertices.map(|(point, _)| point),
            normals: vertices.map(|(_, normal)| normal),
            finish,
        }));
    }
    mesh
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;

    fn volume(mesh: &Mesh) -> f64 {
        let corners = mesh.triangles.iter().map(|triangle| triangle.corners);
        corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
    }

    #[test]
    fn meshes_face_outward_and_hold_their_solids_volume() {
        let torus = 2.0 * PI * PI * 0.945 * 0.055 * 0.055;
        for (mesh, exact, least) in [
            (&*CUBOID, 8.0, 0.999),
            (&*SPHERE, 4.0 / 3.0 * PI, 0.96),
            (&*CYLINDER, 2.0 * PI, 0.98),
            (&RINGS[0], torus, 0.8),
        ] {
            let share = volume(mesh) / exact;
            assert!(least < share && share < 1.001, "{share} of {exact}");
        }
        for mesh in ROCKS.iter().chain([&*SHIP, &*CAR, &*BONE]) {
            assert!(volume(mesh) > 0.0);
            let mut corners = mesh.triangles.iter().flat_map(|triangle| triangle.corners);
            assert!(corners.all(|corner| corner.abs().max_element() < 1.001));
        }
    }
}
