//! Holds the source to the layers of `docs/architecture.md`: imports and calls point down.
//!
//! Rules are free functions, so a call needs a path, and checking paths checks calls. The one way
//! round that is a method added to a lower layer's type, which is checked too.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};

/// From the top. The modules of one row may use one another.
const LAYERS: &[&[&str]] = &[
    &["bin", "lib"],
    &["tools"],
    &["net"],
    &["persist"],
    &["api"],
    &["drivers"],
    &["rules/movement"],
    &["rules/spawns"],
    &["rules/abilities"],
    &["rules/hits"],
    &["rules/effects"],
    &["rules/attributes"],
    &["rules/teams"],
    &["rules/death"],
    &["rules/targeting"],
    &["rules", "sim"],
    &["state"],
    &["content"],
    &["arena"],
    &["base"],
];

/// The only module that may import from above.
const DOOR: &str = "sim/questions";

/// Only `sim` may give these methods, since a method is called without naming its module.
const CONTEXTS: &[&str] = &["Sim", "Reader", "Eval"];

struct Source {
    /// Such as `rules/effects/apply`.
    module: String,
    tokens: TokenStream,
    items: Vec<syn::Item>,
}

impl Source {
    fn new(module: &str, text: &str) -> Self {
        let mut items = syn::parse_file(text).unwrap().items;
        // Unit tests may use the whole crate.
        items.retain(|item| !matches!(item, syn::Item::Mod(inner) if inner.ident == "tests"));
        Self {
            module: module.to_owned(),
            tokens: quote::quote!(#(#items)*),
            items,
        }
    }
}

fn read_sources(root: &Path, folder: &Path, sources: &mut Vec<Source>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            read_sources(root, &path, sources);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let relative = path.strip_prefix(root).unwrap().with_extension("");
            let module = relative.to_str().unwrap().replace('\\', "/");
            if !module.ends_with("/tests") && !module.ends_with("/testing") {
                let text = fs::read_to_string(&path).unwrap();
                sources.push(Source::new(module.trim_end_matches("/mod"), &text));
            }
        }
    }
}

/// 0 is the top. What is not in a layer is one of the crate's public re-exports, which only tools use.
fn depth(module: &str) -> usize {
    let holds = |layer: &&str| Path::new(module).starts_with(layer);
    let row = LAYERS.iter().position(|row| row.iter().any(holds));
    row.unwrap_or(1)
}

/// Collects every path that starts at `crate` or `super`, with the braces of a `use` multiplied out.
fn collect_paths(module: &str, prefix: &[String], tokens: TokenStream, paths: &mut Vec<String>) {
    let mut path = prefix.to_vec();
    let mut is_inside = !prefix.is_empty();
    let mut follows_colon = false;
    for token in tokens {
        let is_colon = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == ':');
        let continues_path = std::mem::replace(&mut follows_colon, is_colon) && is_inside;
        match token {
            TokenTree::Ident(name) if name == "crate" => {
                path.clear();
                is_inside = true;
            }
            TokenTree::Ident(name) if name == "super" => {
                if !is_inside {
                    path = module.split('/').map(str::to_owned).collect();
                }
                path.pop();
                is_inside = true;
            }
            TokenTree::Ident(name) if is_inside => path.push(name.to_string()),
            _ if is_colon => {}
            TokenTree::Group(group) if continues_path => {
                assert!(
                    !path.is_empty() || module.starts_with("tools"),
                    "{module}: write a `use` for each layer"
                );
                collect_paths(module, &path, group.stream(), paths);
                path = prefix.to_vec();
                is_inside = !prefix.is_empty();
            }
            other => {
                if is_inside && path.len() > prefix.len() {
                    paths.push(path.join("/"));
                }
                path = prefix.to_vec();
                is_inside = !prefix.is_empty();
                if let TokenTree::Group(group) = other {
                    collect_paths(module, &[], group.stream(), paths);
                }
            }
        }
    }
    // `pub(super)` and `pub(in crate::drivers)` name no item.
    if !prefix.is_empty() && path.len() > prefix.len() {
        paths.push(path.join("/"));
    }
}

fn upward_paths(source: &Source) -> Vec<String> {
    let mut paths = Vec::new();
    collect_paths(&source.module, &[], source.tokens.clone(), &mut paths);
    paths.retain(|path| depth(path) < depth(&source.module) && source.module != DOOR);
    let describe = |path| format!("{} uses {path}, which is above it", source.module);
    paths.into_iter().map(describe).collect()
}

/// The module of each struct and enum. Of several with one name, the highest counts.
fn homes_of_types(sources: &[Source]) -> HashMap<String, &str> {
    let mut homes: HashMap<String, &str> = HashMap::new();
    for source in sources {
        for item in &source.items {
            let name = match item {
                syn::Item::Struct(definition) => &definition.ident,
                syn::Item::Enum(definition) => &definition.ident,
                _ => continue,
            };
            let home = homes.entry(name.to_string()).or_insert(&source.module);
            if depth(&source.module) < depth(home) {
                *home = &source.module;
            }
        }
    }
    homes
}

/// Whether a layer that `caller` may use has a method of this name too, which is then the one meant.
fn has_own_method(sources: &[Source], caller: &Source, name: &syn::Ident) -> bool {
    let usable = sources
        .iter()
        .filter(|source| depth(&source.module) >= depth(&caller.module));
    let mut items = usable.flat_map(|source| &source.items);
    let is_named = |member: &syn::ImplItem| matches!(member, syn::ImplItem::Fn(method) if method.sig.ident == *name);
    items.any(|item| matches!(item, syn::Item::Impl(block) if block.items.iter().any(is_named)))
}

/// Finds methods that a higher layer adds to a lower one's type, and that a lower layer calls.
fn upward_methods(sources: &[Source]) -> Vec<String> {
    let homes = homes_of_types(sources);
    let texts: Vec<String> = sources
        .iter()
        .map(|source| source.tokens.to_string())
        .collect();
    let mut faults = Vec::new();
    for source in sources {
        for item in &source.items {
            let syn::Item::Impl(block @ syn::ItemImpl { trait_: None, .. }) = item else {
                continue;
            };
            let syn::Type::Path(owner) = &*block.self_ty else {
                continue;
            };
            let owner = owner.path.segments.last().unwrap().ident.to_string();
            if CONTEXTS.contains(&owner.as_str()) && !source.module.starts_with("sim") {
                faults.push(format!(
                    "{} adds methods to {owner}: write functions",
                    source.module
                ));
                continue;
            }
            let home = homes.get(&owner).map_or(0, |home| depth(home));
            let between = depth(&source.module) + 1..=home;
            for member in &block.items {
                let syn::ImplItem::Fn(method) = member else {
                    continue;
                };
                if matches!(method.vis, syn::Visibility::Inherited) {
                    continue;
                }
                let name = &method.sig.ident;
                let calls = [format!(". {name} ("), format!("{owner} :: {name} (")];
                for (caller, text) in sources.iter().zip(&texts) {
                    let is_lower = between.contains(&depth(&caller.module));
                    if is_lower
                        && calls.iter().any(|call| text.contains(call))
                        && !has_own_method(sources, caller, name)
                    {
                        faults.push(format!(
                            "{} calls {owner}::{name}, from {}",
                            caller.module, source.module
                        ));
                    }
                }
            }
        }
    }
    faults
}

#[test]
fn imports_and_calls_point_down() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut sources = Vec::new();
    read_sources(&root, &root, &mut sources);
    for source in &sources {
        let folder = source.module.split('/').next().unwrap();
        assert!(LAYERS.concat().contains(&folder), "{folder} is in no layer");
    }
    let mut faults: Vec<String> = sources.iter().flat_map(upward_paths).collect();
    faults.extend(upward_methods(&sources));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_path_that_points_up_is_caught_however_it_is_written() {
    for text in [
        "use crate::rules::hits;",
        "use crate::rules::{attributes, hits::deal};",
        "use super::super::hits;",
        "fn f() { crate::drivers::dispatch::run_queued(sim); }",
        "fn f() { wrap!(crate::api::Combat::new(content)); }",
        "use crate::Combat;",
    ] {
        let source = Source::new("rules/effects/apply", text);
        assert_eq!(upward_paths(&source).len(), 1, "{text}");
    }
    let source = Source::new("rules/effects/apply", "use crate::rules::attributes;");
    assert!(upward_paths(&source).is_empty());
}

#[test]
fn a_method_from_above_is_caught() {
    let sources = [
        Source::new(
            "state/object",
            "struct Object; fn f(o: Object) { o.explode(); }",
        ),
        Source::new("rules/hits", "impl Object { pub fn explode(&self) {} }"),
        Source::new("rules/effects", "impl Sim<'_> { fn expire(&mut self) {} }"),
    ];
    assert_eq!(upward_methods(&sources).len(), 2);
}
