//! A hash of what content says, whatever its comments, spacing, files and order of definitions.
//!
//! Saves and replays of every release recognise their content by it. So it reads only the files as
//! written, never what they compile to, and a section that is left out adds nothing. Nor do `meta` and
//! `description`, so that peers may differ in their icons and their language.

use super::declare::Sections;
use crate::base::fnv::Fnv;
use crate::content::files::{Field, Files, Node, Value};
use crate::content::schema;

pub(super) fn of(files: &Files, sections: &Sections) -> u64 {
    let mut parts = Vec::new();
    let mut part = |kind: &str, name: &str, write: &dyn Fn(&mut Fnv)| {
        let mut hash = Fnv::default();
        hash.text(kind);
        hash.text(name);
        write(&mut hash);
        parts.push(hash.finish());
    };
    for (kind, declared) in &sections.maps {
        // Elsewhere a field of such a name is a parameter of the game's, and counts.
        let shown = [&schema::WITH_META, &schema::DESCRIBED].into_iter();
        let shown = shown.filter(|part| schema::section_has(kind, part));
        let left_out = Vec::from_iter(shown.map(|part| part.own[0].name));
        for entry in declared {
            part(kind, entry.name, &|hash| {
                write_without(entry.node, &left_out, hash)
            });
        }
    }
    // Declaring the game's extensions changes no fight, and so must not disown its replays.
    let lists = sections.lists.iter();
    for (kind, nodes) in lists.filter(|(kind, _)| !["extensions", "meta"].contains(kind)) {
        nodes
            .iter()
            .for_each(|node| part(kind, "", &|hash| write_node(node, hash)));
    }
    files
        .tags
        .iter()
        .for_each(|(name, _)| part("tag", name, &|_| {}));
    files
        .redirects
        .iter()
        .for_each(|(old, new, _)| part("redirect", old, &|hash| hash.text(new)));
    for curve in &files.curves {
        let numbers = || curve.keys.iter().flat_map(|&(level, value)| [level, value]);
        part("curve", &curve.name, &|hash| {
            numbers().for_each(|number| hash.number(number.to_bits()))
        });
    }
    for declared in sections.map("tables") {
        let table = files.data.get(&declared.node.span).into_iter().flatten();
        for (name, row) in table.flat_map(|table| &table.rows) {
            for (column, cell) in &row.cells {
                // Content cannot read a cell that is no number.
                let Ok(number) = cell else { continue };
                part("cell", declared.name, &|hash| {
                    hash.text(name);
                    hash.text(column);
                    hash.number(number.to_bits());
                });
            }
        }
    }
    parts.sort_unstable();
    parts.dedup();
    let mut hash = Fnv::default();
    parts.into_iter().for_each(|part| hash.number(part));
    hash.finish()
}

fn write_node(node: &Node, hash: &mut Fnv) {
    write_without(node, &[], hash);
}

/// `left_out` names fields of the node itself, and not of those inside it.
fn write_without(node: &Node, left_out: &[&str], hash: &mut Fnv) {
    let counts = |field: &&Field| {
        let name = field.name.as_ref();
        name.is_none_or(|(name, _)| !left_out.contains(&name.as_str()))
    };
    match &node.value {
        Value::Number(number) => {
            hash.bytes(b"n");
            hash.number(number.to_bits());
        }
        Value::Bool(flag) => hash.bytes(if *flag { b"t" } else { b"f" }),
        Value::Text(text) => {
            hash.bytes(b"s");
            hash.text(text);
        }
        Value::List(items) => {
            hash.bytes(b"[");
            items.iter().for_each(|item| write_node(item, hash));
        }
        Value::Map(pairs) => {
            hash.bytes(b"{");
            pairs
                .iter()
                .flat_map(|(key, value)| [key, value])
                .for_each(|node| write_node(node, hash));
        }
        Value::Call { name, fields } => {
            hash.bytes(b"(");
            hash.text(name.as_deref().unwrap_or_default());
            for field in fields.iter().filter(counts) {
                hash.text(field.name.as_ref().map_or("", |name| &name.0));
                write_node(&field.node, hash);
            }
        }
        Value::Broken => {}
    }
    hash.bytes(b";");
}
