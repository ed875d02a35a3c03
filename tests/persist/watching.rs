//! The watch on a folder of content.

use std::fs;

use hecs_gas::watch::Watch;
use hecs_gas::{Content, Registry};

#[test]
fn an_edit_beneath_the_folder_gives_new_content_or_its_mistakes() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("classes/game.ron");
    fs::create_dir(file.parent().unwrap()).unwrap();
    fs::write(&file, "()").unwrap();
    let mut watch = Watch::start(folder.path()).unwrap();
    let content = Content::load(watch.folder(), &Registry::new()).unwrap();
    assert!(watch.new_content(&content).is_none());

    // A write is several events, so an earlier state of the file may be seen first.
    let mut load_after = |text: &str, is_awaited: fn(&Result<Content, String>) -> bool| {
        fs::write(&file, text).unwrap();
        (0..6000).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            let loaded = watch.new_content(&content);
            loaded.is_some_and(|loaded| is_awaited(&loaded.map_err(|error| error.to_string())))
        })
    };
    assert!(load_after("(efects: {})", |it| it
        .as_ref()
        .is_err_and(|error| error.contains("efects"))));
    assert!(load_after(r#"(tags: ["New"])"#, |it| it
        .as_ref()
        .is_ok_and(|new| new.tag("New").is_ok())));

    fs::remove_file(&file).unwrap();
    assert!(watch.wait());
}

#[test]
fn only_a_folder_can_be_watched() {
    let file = tempfile::NamedTempFile::new().unwrap();
    assert_eq!(
        Watch::start(file.path()).unwrap_err().to_string(),
        "it is not a folder"
    );
}
