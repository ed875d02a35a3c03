//! Any bytes as a tag list or a curve table, in each format: they are refused, or give sound tags and curves.
#![no_main]

use hecs_gas::{Content, Registry, Sources};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for name in ["fuzz.csv", "fuzz.ini", "fuzz.json"] {
        let content =
            match Content::from_sources(&Sources::new().with(name, bytes), &Registry::new()) {
                Ok(content) => content,
                Err(error) => {
                    assert!(
                        error.errors().all(|it| it.file() == name
                            && it.source_line().get(it.highlight()).is_some()),
                        "{error}"
                    );
                    continue;
                }
            };
        for tag in content.declared_tags() {
            let name = content.name(tag);
            let is_redirected = content
                .redirects()
                .any(|(old, _)| old.to_lowercase() == name.to_lowercase());
            assert!(is_redirected || content.tag(name) == Ok(tag), "{name}");
        }
        for curve in content.ids() {
            let keys = content.curve_keys(curve);
            assert!(keys.is_sorted_by(|a, b| a.0 < b.0), "{keys:?}");
            for &(level, value) in keys {
                assert!(level.is_finite() && value.is_finite(), "{keys:?}");
                assert_eq!(content.curve_at(curve, level), value);
            }
        }
    }
});
