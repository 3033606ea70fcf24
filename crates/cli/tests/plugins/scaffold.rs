//! `lynceus new-plugin`. The Java tests build what it writes, and run it in an agent.

use std::fs::read_to_string;

use crate::Project;

#[test]
fn any_folder_gives_a_name_that_cargo_takes() {
    let project = Project::new();
    for (folder, name) in [
        ("deep/er/My Filter-2", "my_filter_2"),
        ("3d", "plugin_3d"),
        ("фильтр", "plugin"),
        ("lynceus-core", "plugin_lynceus_core"),
        ("a\"b", "a_b"),
    ] {
        assert_eq!(project.run(&["new-plugin", folder]).code, 0);
        let read = |file| read_to_string(project.path(folder).join(file)).unwrap();
        assert!(read("Cargo.toml").contains(&format!("name = \"{name}\"")));
        assert!(read("model.toml").contains(&format!("\"target/release/{name}\"")));
        assert!(!read("src/lib.rs").contains("unsafe"));
    }
}

#[test]
fn nothing_is_overwritten() {
    let project = Project::new();
    let code = project.write("mine/src/lib.rs", "a week's work");
    project.run(&["new-plugin", "mine"]).assert_failed_with(&["mine is not empty"]);
    project.run(&["new-plugin", "mine/src/lib.rs"]).assert_failed_with(&["cannot write"]);
    assert_eq!(read_to_string(code).unwrap(), "a week's work");
}
