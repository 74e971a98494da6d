//! The source and the manual are laid out as the architecture page says.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

fn files_under(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries
            .flat_map(|entry| files_under(&entry.unwrap().path()))
            .collect(),
        Err(_) => vec![path.to_owned()],
    }
}

/// From each module to its row of the table, counted from the top.
fn rows() -> HashMap<String, usize> {
    let page = fs::read_to_string("../docs/reference/architecture.md").unwrap();
    let table = page
        .lines()
        .skip_while(|line| !line.starts_with("| Modules |"));
    let cells = table.map_while(|line| line.split('|').nth(1)).enumerate();
    cells
        .flat_map(|(row, cell)| {
            cell.split('`')
                .skip(1)
                .step_by(2)
                .map(move |name| (name.to_owned(), row))
        })
        .collect()
}

#[test]
fn imports_run_one_way() {
    let (rows, mut checked) = (rows(), 0);
    for file in files_under(Path::new("../src"))
        .iter()
        .filter(|file| !file.ends_with("lib.rs"))
    {
        let module = Path::new(file.iter().nth(2).unwrap())
            .file_stem()
            .unwrap()
            .to_str()
            .unwrap();
        let source = fs::read_to_string(file).unwrap();
        let code = source
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"));
        for path in code.flat_map(|line| line.split("crate::").skip(1)) {
            let imported = path
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .next()
                .unwrap();
            let is_below = rows.get(imported).is_some_and(|&row| row > rows[module]);
            assert!(
                is_below || imported == module,
                "{} imports crate::{path}",
                file.display()
            );
            checked += 1;
        }
    }
    assert!(checked > 100);
}

#[test]
fn every_page_is_in_the_readme_and_has_its_snippets_compiled() {
    let [readme, root] =
        ["../README.md", "../src/manual.rs"].map(|file| fs::read_to_string(file).unwrap());
    for page in files_under(Path::new("../docs"))
        .iter()
        .filter(|file| file.extension().unwrap() == "md")
    {
        let name = page.strip_prefix("..").unwrap().display().to_string();
        assert!(readme.contains(&name), "the README does not list {name}");
        let has_snippets = fs::read_to_string(page).unwrap().contains("```rust");
        assert!(
            !has_snippets || root.contains(&name),
            "the snippets of {name} are not compiled"
        );
    }
}

#[test]
fn every_test_and_example_is_in_its_manifest() {
    for package in [".", "../examples"].map(Path::new) {
        let manifest = fs::read_to_string(package.join("Cargo.toml")).unwrap();
        for file in files_under(package) {
            let name = file.strip_prefix(package).unwrap();
            let is_target = match name.iter().count() {
                1 => name.extension() == Some("rs".as_ref()),
                depth => depth == 2 && name.ends_with("main.rs"),
            };
            let is_listed = manifest.contains(&format!("path = {name:?}"));
            assert!(!is_target || is_listed, "{file:?} is never compiled");
        }
    }
}
