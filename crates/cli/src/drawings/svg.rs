//! SVG files, whose paths and basic shapes are strokes.

use std::path::Path;

use anyhow::{Context, Result, bail};
use kurbo::{Affine, BezPath, PathEl, Shape};
use rustc_hash::FxHashMap;
use shapes::{Drawing, Point};
use usvg::tiny_skia_path::PathSegment;
use usvg::{Group, ImageHrefResolver, Node, Resolvers, Tree, roxmltree};

use super::{Held, ReadOptions, Record};
use crate::input::{Lines, stem};
use crate::memory;

/// How far, as a part of its size, a curve may lie from the lines that stand for it.
const FLATNESS: f64 = 2e-4;
/// What the parser takes for an element, and for each byte of its attributes.
const BYTES_PER_ELEMENT: u64 = 1024;
const BYTES_PER_BYTE: u64 = 32;
/// The parser refuses deeper nesting, and so a `use` of itself.
const MOST_DEPTH: usize = 1024;

pub(super) fn read(lines: Lines, path: &Path, options: &ReadOptions) -> Result<Vec<Record>> {
    let text = lines.into_text()?;
    records(&text, &stem(path), options).with_context(|| path.display().to_string())
}

fn records(text: &str, file: &str, options: &ReadOptions) -> Result<Vec<Record>> {
    if options.label_by.is_some() || options.id_by.is_some() || !options.conditions.is_empty() {
        bail!("SVG has no fields for --label-by, --id-by or --where; see --label-by-folder");
    }
    let tree = parse(text, file)?;
    let mut paths = Vec::new();
    collect_paths(tree.root(), Affine::IDENTITY, &mut paths);
    if paths.is_empty() {
        bail!(
            "drawing {file:?}: it has no points, since no path has both a segment and a stroke or fill"
        );
    }
    // Beside lines, a shape that is only filled is a background or an ornament.
    if paths.iter().any(|(path, _)| path.stroke().is_some()) {
        paths.retain(|(path, _)| path.stroke().is_some());
    }

    let record = |id: String, strokes: Vec<Vec<Point>>| {
        let drawing = Drawing::new(strokes).with_context(|| format!("drawing {id:?}"))?;
        let label = None;
        Ok(Record { id, label, drawing })
    };
    let mut held = Held::default();
    let strokes = paths
        .iter()
        .map(|&(path, place)| strokes(path, place, &mut held));
    let strokes = strokes.collect::<Result<Vec<_>>>()?;
    if !options.each_path {
        return Ok(vec![record(
            file.into(),
            strokes.into_iter().flatten().collect(),
        )?]);
    }
    let each = (1..)
        .zip(paths)
        .zip(strokes)
        .map(|((number, (path, _)), strokes)| {
            let id = match path.id() {
                "" => format!("{file}:{number}"),
                id => id.into(),
            };
            record(id, strokes)
        });
    each.collect()
}

fn parse(text: &str, file: &str) -> Result<Tree> {
    let syntax = roxmltree::ParsingOptions {
        allow_dtd: true,
        ..Default::default()
    };
    let document = roxmltree::Document::parse_with_options(text, syntax)?;
    // SVG's rule is to end a path silently at such a word, which plotting scripts often write.
    for element in document.descendants() {
        let mut data = ["d", "points"]
            .into_iter()
            .filter_map(|name| element.attribute(name));
        if data.any(|data| {
            ["NaN", "nan", "Infinity", "inf"]
                .iter()
                .any(|word| data.contains(word))
        }) {
            let line = document.text_pos_at(element.range().start).row;
            bail!("drawing {file:?} holds NaN or Infinity, on line {line}");
        }
    }
    let ids = document
        .descendants()
        .filter_map(|node| Some((node.attribute("id")?, node)));
    let parsed = parsed_bytes(
        document.root(),
        &ids.collect(),
        &mut FxHashMap::default(),
        0,
    );
    memory::check("the picture", parsed)?;
    // By default the parser would open the files that images name.
    let image_href = ImageHrefResolver {
        resolve_data: Box::new(|_, _, _, _| None),
        resolve_string: Box::new(|_, _, _| None),
    };
    Ok(Tree::from_xmltree(
        &document,
        &usvg::Options::default(),
        &Resolvers { image_href },
    )?)
}

/// About the memory that `node` takes once each `use` in it has become a copy of its target.
fn parsed_bytes<'a>(
    node: roxmltree::Node<'a, 'a>,
    ids: &FxHashMap<&str, roxmltree::Node<'a, 'a>>,
    known: &mut FxHashMap<roxmltree::NodeId, u64>,
    depth: usize,
) -> u64 {
    if depth > MOST_DEPTH || known.contains_key(&node.id()) {
        return known.get(&node.id()).copied().unwrap_or(0);
    }
    known.insert(node.id(), 0);
    let text: usize = node
        .attributes()
        .map(|attribute| attribute.value().len())
        .sum();
    let links = node
        .attributes()
        .filter(|attribute| attribute.name() == "href");
    let targets = links.filter_map(|link| ids.get(link.value().strip_prefix('#')?).copied());
    let parts = node
        .children()
        .filter(|child| child.is_element())
        .chain(targets);
    let bytes = parts
        .map(|part| parsed_bytes(part, ids, known, depth + 1))
        .fold(
            BYTES_PER_ELEMENT + text as u64 * BYTES_PER_BYTE,
            u64::saturating_add,
        );
    known.insert(node.id(), bytes);
    bytes
}

/// The visible paths in the order painted, each with the transform that places it.
fn collect_paths<'a>(group: &'a Group, outer: Affine, paths: &mut Vec<(&'a usvg::Path, Affine)>) {
    let own = group.transform();
    let place =
        outer * Affine::new([own.sx, own.ky, own.kx, own.sy, own.tx, own.ty].map(f64::from));
    for node in group.children() {
        match node {
            Node::Group(inner) => collect_paths(inner, place, paths),
            Node::Path(path) if path.is_visible() => paths.push((path, place)),
            _ => {}
        }
    }
}

/// A stroke for each subpath.
fn strokes(path: &usvg::Path, place: Affine, held: &mut Held) -> Result<Vec<Vec<Point>>> {
    let at = |point: usvg::tiny_skia_path::Point| {
        place * kurbo::Point::new(point.x.into(), point.y.into())
    };
    let curve: BezPath = (path.data().segments())
        .map(|segment| match segment {
            PathSegment::MoveTo(to) => PathEl::MoveTo(at(to)),
            PathSegment::LineTo(to) => PathEl::LineTo(at(to)),
            PathSegment::QuadTo(by, to) => PathEl::QuadTo(at(by), at(to)),
            PathSegment::CubicTo(by, then, to) => PathEl::CurveTo(at(by), at(then), at(to)),
            PathSegment::Close => PathEl::ClosePath,
        })
        .collect();
    let tolerance = FLATNESS * curve.bounding_box().size().max_side().max(1e-9);
    // A few bytes of a curve make many points, so they are counted first.
    let mut count = 0;
    kurbo::flatten(&curve, tolerance, |_| count += 1);
    held.add(0, count)?;
    let mut strokes: Vec<Vec<Point>> = Vec::new();
    kurbo::flatten(curve, tolerance, |line| match (line, strokes.last_mut()) {
        (PathEl::MoveTo(to), _) => strokes.push(vec![[to.x, to.y]]),
        (PathEl::LineTo(to), Some(points)) => points.push([to.x, to.y]),
        (PathEl::ClosePath, Some(points)) => points.push(points[0]),
        _ => {}
    });
    Ok(strokes)
}
