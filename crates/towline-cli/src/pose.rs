//! `towline pose`: a glTF model's node tree, clips and world poses.

mod skin;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use serde::Serialize;
use towline::glam::{DAffine3, DMat4};
use towline::model::{BoneMatch, ClipsFrom};
use towline::{ClipSample, Model, Pose};
use towline_io::gltf;

use crate::output::{self, printable};
use skin::SkinJson;

/// Deeper nodes show their level as a number, so that a long chain's output stays linear in size.
const MAX_INDENT: usize = 24;
/// Longer labels push their own row to the right instead of widening the column for all.
const MAX_LABEL_WIDTH: usize = 72;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A .glb, .gltf or .vrm file, or builtin:knight
    model: PathBuf,
    /// Add the clips of this file, and show which bone goes to which; may be repeated
    #[arg(long, value_name = "FILE")]
    clips_from: Vec<PathBuf>,
    /// Put this before the names of those clips; give it once, or once for each file
    #[arg(long, value_name = "TEXT", requires = "clips_from")]
    prefix: Vec<String>,
    /// Pair a bone of those files with one of the model; may be repeated
    #[arg(long, value_name = "FILE'S=MODEL'S", requires = "clips_from", value_parser = pair)]
    bones: Vec<(String, String)>,
    /// The clip to sample; without one, the rest pose
    #[arg(long, value_name = "NAME_OR_INDEX")]
    clip: Option<String>,
    /// Seconds into the clip; times outside it clamp [default: 0]
    #[arg(long, value_name = "T", allow_negative_numbers = true, value_parser = seconds)]
    time: Option<f64>,
    /// Print only the node with this name (or index)
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
    /// Print the skinning matrices of the skin with this index too
    #[arg(long, value_name = "N")]
    skin: Option<usize>,
    /// Print JSON, with column-major world matrices
    #[arg(long)]
    json: bool,
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or("expected a finite number of seconds, such as 0.25")
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (own, other) = text
        .split_once('=')
        .ok_or("expected two names of bones, as in Hips=pelvis")?;
    Ok((own.to_owned(), other.to_owned()))
}

fn load(path: &Path) -> anyhow::Result<Model> {
    if path.as_os_str() == "builtin:knight" {
        return Ok(gltf::knight());
    }
    let model = gltf::load(path)?;
    for warning in model.clips().iter().filter_map(|clip| clip.warning()) {
        output::warn(format_args!("{}: {warning}", path.display()));
    }
    Ok(model)
}

fn clip_files(args: &Args) -> anyhow::Result<Vec<ClipsFrom>> {
    let (files, prefixes) = (args.clips_from.len(), args.prefix.len());
    if prefixes > 1 && prefixes != files {
        bail!(
            "--prefix is given {prefixes} times, and --clips-from {files}; give it once, or once for each file"
        );
    }
    let file = |(index, path): (usize, &PathBuf)| {
        let prefix = args.prefix.get(index).or(args.prefix.first());
        let mut file = ClipsFrom::new(load(path)?).prefix(prefix.cloned().unwrap_or_default());
        file.bones.clone_from(&args.bones);
        Ok(file)
    };
    args.clips_from.iter().enumerate().map(file).collect()
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let (own, files) = (load(&args.model)?, clip_files(&args)?);
    let name = || args.model.display().to_string();
    let model = own.with_clips_from(files.clone()).with_context(name)?;
    let posed = Posed::new(&model, &args).with_context(name)?;
    let skin = args
        .skin
        .map(|skin| SkinJson::new(&model, skin, posed.sample.as_slice()));
    let skin = skin.transpose().with_context(name)?;
    let matches = files
        .iter()
        .map(|file| Ok(MatchJson::new(&own, &file.source, &own.match_bones(file)?)));
    let matches = matches.collect::<anyhow::Result<Vec<_>>>()?;
    if args.clip.is_none() && args.time.is_some() {
        output::warn("--time has no effect without --clip; this is the rest pose");
    }
    let mut out = output::stdout();
    if args.json {
        posed.write_json(&mut out, matches, skin)?;
    } else {
        for matched in &matches {
            matched.write(&mut out)?;
        }
        posed.write_clips(&mut out)?;
        posed.write_tree(&mut out)?;
        skin.iter()
            .try_for_each(|skin| skin.write(&model, &mut out))?;
    }
    Ok(out.flush()?)
}

#[derive(Serialize)]
struct ModelJson<'a> {
    nodes: Vec<NodeJson<'a>>,
    clips: Vec<ClipJson<'a>>,
    #[serde(rename = "clipsFrom", skip_serializing_if = "Vec::is_empty")]
    clips_from: Vec<MatchJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skin: Option<SkinJson>,
}

/// Which bone of a file of clips goes to which of the model.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct MatchJson<'a> {
    src: &'a str,
    retargeted: bool,
    /// The file's bone, and then the model's.
    bones: Vec<[String; 2]>,
    left_over: Vec<String>,
    /// The model's humanoid bones for which the file has none.
    unmoved: Vec<String>,
}

impl<'a> MatchJson<'a> {
    fn new(model: &Model, file: &'a Model, matched: &BoneMatch) -> Self {
        let name = |model: &Model, bone: usize| {
            let name = model.bones()[bone].name();
            name.map_or_else(|| bone.to_string(), str::to_owned)
        };
        let pairs = || matched.pairs.iter().copied();
        let is_unmoved =
            |&bone: &usize| matched.is_retargeted && pairs().all(|pair| pair.1 != bone);
        let humanoid = model.humanoid_bones().into_iter().map(|(_, bone)| bone);
        Self {
            src: file.source(),
            retargeted: matched.is_retargeted,
            bones: pairs()
                .map(|(own, other)| [name(file, own), name(model, other)])
                .collect(),
            left_over: matched
                .left_over
                .iter()
                .map(|&bone| name(file, bone))
                .collect(),
            unmoved: humanoid
                .filter(is_unmoved)
                .map(|bone| name(model, bone))
                .collect(),
        }
    }

    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let how = match self.retargeted {
            true => "retargeted from another humanoid",
            false => "the same skeleton, so its keys are used as they are",
        };
        writeln!(out, "Bones of {}: {how}", printable(self.src))?;
        let widest = self.bones.iter().map(|[own, _]| own.chars().count()).max();
        let width = widest.unwrap_or(0).min(MAX_LABEL_WIDTH);
        for [own, other] in &self.bones {
            writeln!(out, "  {:width$} -> {}", printable(own), printable(other))?;
        }
        for (which, names) in [("file", &self.left_over), ("model", &self.unmoved)] {
            if !names.is_empty() {
                writeln!(
                    out,
                    "  Left over in the {which}: {}",
                    printable(&names.join(", "))
                )?;
            }
        }
        writeln!(out)
    }
}

#[derive(Serialize)]
struct NodeJson<'a> {
    index: usize,
    name: Option<&'a str>,
    parent: Option<usize>,
    world: [f64; 16],
}

#[derive(Serialize)]
struct ClipJson<'a> {
    index: usize,
    name: Option<&'a str>,
    duration: Option<f64>,
}

struct Posed<'a> {
    model: &'a Model,
    sample: Option<ClipSample>,
    only: Option<usize>,
    worlds: Vec<DAffine3>,
}

impl<'a> Posed<'a> {
    fn new(model: &'a Model, args: &Args) -> anyhow::Result<Self> {
        let clip = args.clip.as_deref().map(|clip| model.find_clip(clip));
        let sample = clip.transpose()?.map(|clip| {
            let end = model.clips()[clip].duration();
            ClipSample::new(clip, args.time.unwrap_or(0.0).clamp(0.0, end))
        });
        let only = args.node.as_deref().map(|node| find_node(model, node));
        let only = only.transpose()?;
        let mut worlds = vec![DAffine3::IDENTITY; model.bones().len()];
        model.pose(sample.as_slice(), &mut worlds)?;
        if let Some(node) = worlds.iter().position(|world| !world.is_finite()) {
            bail!("the world pose of node {node} overflows; check its ancestors' scales");
        }
        Ok(Self {
            model,
            sample,
            only,
            worlds,
        })
    }

    fn write_json(
        &self,
        out: &mut impl Write,
        clips_from: Vec<MatchJson<'a>>,
        skin: Option<SkinJson>,
    ) -> io::Result<()> {
        let all = 0..self.worlds.len();
        let shown = self.only.map_or(all, |only| only..only + 1);
        let nodes = shown.map(|index| {
            let (bone, world) = (&self.model.bones()[index], DMat4::from(self.worlds[index]));
            NodeJson {
                index,
                name: bone.name(),
                parent: bone.parent(),
                world: world.to_cols_array(),
            }
        });
        let clips = self.model.clips().iter().enumerate();
        let clips = clips.map(|(index, clip)| ClipJson {
            index,
            name: Some(clip.name()).filter(|name| !name.is_empty()),
            duration: clip.refusal().is_none().then(|| clip.duration()),
        });
        let (nodes, clips) = (nodes.collect(), clips.collect());
        output::write_json(
            out,
            &ModelJson {
                nodes,
                clips,
                clips_from,
                skin,
            },
        )
    }

    fn write_clips(&self, out: &mut impl Write) -> io::Result<()> {
        let clips = self.model.clips();
        if clips.is_empty() {
            return writeln!(out, "No clips");
        }
        writeln!(out, "Clips")?;
        for (index, clip) in clips.iter().enumerate() {
            let label = label(index, clip.name());
            match clip.refusal() {
                Some(reason) => writeln!(out, "  {label}: cannot play: {reason}")?,
                None => writeln!(out, "  {label}: {} s", rounded(clip.duration()))?,
            }
        }
        Ok(())
    }

    fn write_tree(&self, out: &mut impl Write) -> io::Result<()> {
        match &self.sample {
            None => writeln!(out, "\nWorld poses at rest")?,
            Some(sample) => {
                let clip = label(sample.clip(), self.model.clips()[sample.clip()].name());
                let time = rounded(sample.time());
                writeln!(out, "\nWorld poses in clip {clip} at {time} s")?;
            }
        }
        let rows = self
            .only
            .map_or_else(|| tree_order(self.model), |only| vec![(only, 0)]);
        let title = |&(index, depth): &(usize, usize)| {
            let name = label(index, self.model.bones()[index].name().unwrap_or_default());
            let indent = "  ".repeat(depth.min(MAX_INDENT) + 1);
            match depth {
                ..=MAX_INDENT => format!("{indent}{name}"),
                _ => format!("{indent}(level {depth}) {name}"),
            }
        };
        let widest = rows.iter().map(|row| title(row).chars().count()).max();
        let width = widest.unwrap_or(0).min(MAX_LABEL_WIDTH);
        for row in &rows {
            let pose = describe(self.worlds[row.0]);
            writeln!(out, "{:width$}  {pose}", title(row))?;
        }
        Ok(())
    }
}

fn find_node(model: &Model, asked: &str) -> anyhow::Result<usize> {
    let by_index = asked.parse().ok().filter(|&i| i < model.bones().len());
    model.bone_index(asked).or(by_index).with_context(|| {
        let wanted = asked.to_lowercase();
        let names = model.bones().iter().filter_map(|bone| bone.name());
        let is_similar = |name: &&str| name.to_lowercase().contains(&wanted);
        let similar: Vec<_> = names.filter(is_similar).take(8).collect();
        if similar.is_empty() {
            format!("the model has no node {asked:?}; leave out --node to list them all")
        } else {
            format!("the model has no node {asked:?}; similar names are {similar:?}")
        }
    })
}

/// Each node with its depth, parents before their children.
fn tree_order(model: &Model) -> Vec<(usize, usize)> {
    let mut children = vec![Vec::new(); model.bones().len()];
    let mut pending = Vec::new();
    for (index, bone) in model.bones().iter().enumerate().rev() {
        match bone.parent() {
            Some(parent) => children[parent].push(index),
            None => pending.push((index, 0)),
        }
    }
    let mut rows = Vec::new();
    while let Some((index, depth)) = pending.pop() {
        rows.push((index, depth));
        pending.extend(children[index].iter().map(|&child| (child, depth + 1)));
    }
    rows
}

fn label(index: usize, name: &str) -> String {
    if name.is_empty() {
        format!("{index} (no name)")
    } else {
        format!("{index} {}", printable(name))
    }
}

/// The position, and the rotation and scale unless they are the identity's.
fn describe(world: DAffine3) -> String {
    let list = |numbers: &[f64]| Vec::from_iter(numbers.iter().map(|&n| rounded(n))).join(", ");
    let pose = Pose::fit(world).pose();
    let turn = pose.rotation * if pose.rotation.w < 0.0 { -1.0 } else { 1.0 };
    let mut text = format!("at ({})", list(&pose.position.to_array()));
    let (rotation, scale) = (list(&turn.to_array()), list(&pose.scale.to_array()));
    if rotation != "0, 0, 0, 1" {
        text += &format!("  rotation ({rotation})");
    }
    if scale != "1, 1, 1" {
        text += &format!("  scale ({scale})");
    }
    // Looser than the fit's own test, because f32 keys leave a trace of shear in most rigs.
    let (fitted, tolerance) = (pose.to_affine(), 1e-4 * pose.scale.abs().max_element());
    if !fitted.matrix3.abs_diff_eq(world.matrix3, tolerance) {
        text += "  sheared";
    }
    text
}

fn rounded(number: f64) -> String {
    output::rounded_to(4, number)
}
