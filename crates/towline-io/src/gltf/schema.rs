//! The parts of a glTF document that hold nodes, skins and keys. Everything else is skipped unread.

use super::values::{Extensions, Hint, List, Whole, objects};

objects! {
    Document, "a glTF document" {
        asset asset: Asset,
        ;
        extensionsRequired required: Hint<List<String>>,
        scene scene: Hint<Whole>,
        scenes scenes: Hint<List<Scene>>,
        nodes nodes: List<Node>,
        animations animations: List<Animation>,
        skins skins: Hint<List<Hint<Option<Skin>>>>,
        accessors accessors: List<Accessor>,
        bufferViews buffer_views: List<View>,
        buffers buffers: List<Buffer>,
        extensions extensions: Extensions,
    }

    /// What even a document of another version has.
    Header, "a glTF document" {
        ;
        asset asset: Option<Asset>,
    }

    Asset, "an object with a version" {
        version version: String,
        ;
        minVersion min_version: Hint<String>,
    }

    Scene, "a scene" {
        ;
        nodes nodes: List<Whole>,
    }

    Node, "a node" {
        ;
        name name: Option<String>,
        children children: List<Whole>,
        matrix matrix: Option<Box<[f64; 16]>>,
        translation translation: Option<[f64; 3]>,
        rotation rotation: Option<[f64; 4]>,
        scale scale: Option<[f64; 3]>,
        extensions extensions: Extensions,
    }

    Skin, "a skin" {
        joints joints: List<Whole>,
        ;
        inverseBindMatrices inverse_binds: Option<Whole>,
    }

    Animation, "an animation" {
        ;
        name name: Option<String>,
        channels channels: List<Channel>,
        samplers samplers: List<Sampler>,
        extensions extensions: Extensions,
    }

    Channel, "a channel" {
        sampler sampler: Whole,
        target target: Target,
        ;
        extensions extensions: Extensions,
    }

    Target, "a channel's target" {
        path path: String,
        ;
        node node: Option<Whole>,
        extensions extensions: Option<TargetExtensions>,
    }

    TargetExtensions, "an object of extensions" {
        ;
        KHR_animation_pointer pointer: Option<Pointer>,
    }

    Pointer, "an object with a pointer" {
        pointer pointer: String,
        ;
    }

    Sampler, "a sampler" {
        input input: Whole,
        output output: Whole,
        ;
        interpolation interpolation: Option<String>,
        extensions extensions: Extensions,
    }

    Accessor, "an accessor" {
        componentType component_type: Whole,
        count count: Whole,
        r#type shape: String,
        ;
        bufferView buffer_view: Option<Whole>,
        byteOffset byte_offset: Whole,
        normalized normalized: bool,
        sparse sparse: Option<Box<Sparse>>,
        extensions extensions: Extensions,
    }

    Sparse, "an accessor's sparse part" {
        count count: Whole,
        indices indices: SparseList,
        values values: SparseList,
        ;
        extensions extensions: Extensions,
    }

    SparseList, "sparse indices or values" {
        bufferView buffer_view: Whole,
        ;
        byteOffset byte_offset: Whole,
        /// Only indices have one.
        componentType component_type: Whole,
        extensions extensions: Extensions,
    }

    View, "a buffer view" {
        buffer buffer: Whole,
        byteLength byte_length: Whole,
        ;
        byteOffset byte_offset: Whole,
        byteStride byte_stride: Whole,
        extensions extensions: Extensions,
    }

    Packed, "an object" {
        buffer buffer: Whole,
        byteLength byte_length: Whole,
        byteStride byte_stride: Whole,
        count count: Whole,
        mode mode: String,
        ;
        byteOffset byte_offset: Whole,
        filter filter: Option<String>,
    }

    Buffer, "a buffer" {
        byteLength byte_length: Whole,
        ;
        uri uri: Option<String>,
        extensions extensions: Extensions,
    }
}

impl Accessor {
    pub(super) fn views(&self) -> impl Iterator<Item = usize> {
        let sparse = self.sparse.iter();
        let lists = sparse.flat_map(|own| [own.indices.buffer_view, own.values.buffer_view]);
        self.buffer_view.into_iter().chain(lists).map(|view| view.0)
    }
}
