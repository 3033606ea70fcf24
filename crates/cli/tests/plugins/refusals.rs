//! A file that gives no plugin is refused with its name, what was expected and what was found.

use std::process::Command;

use crate::{Project, bytes, file_name, library};

#[track_caller]
fn assert_refused(project: &Project, parts: &[&str]) {
    project.model("./bad", "");
    let file = file_name("bad");
    for run in [project.run(&["check", "model.toml"]), project.run(&["plugins", &file])] {
        run.assert_failed_with(&[&[&file, "does not load: expected"], parts].concat());
    }
}

#[track_caller]
fn assert_bytes_refused(content: &[u8], parts: &[&str]) {
    let project = Project::new();
    project.write(file_name("bad"), content);
    assert_refused(&project, parts);
}

/// Compiles `source` as a library, and checks its refusal.
#[track_caller]
fn assert_source_refused(source: &str, parts: &[&str]) {
    let project = Project::new();
    let mut rustc = Command::new("rustc");
    rustc.arg(project.write("bad.rs", source)).args(["--crate-type=cdylib", "--out-dir"]);
    assert!(rustc.arg(project.folder.path()).status().unwrap().success());
    assert_refused(&project, parts);
}

#[test]
fn a_missing_library() {
    assert_refused(&Project::new(), &["cannot read it", "build it, or correct the path"]);
}

#[test]
fn a_truncated_library() {
    let whole = bytes("faulty");
    for length in [0, 40, 4096, whole.len() / 2, whole.len() - 1] {
        assert_bytes_refused(&whole[..length], &["found a truncated", &format!("({length} ")]);
    }
}

#[test]
fn a_file_that_is_no_library() {
    assert_bytes_refused(b"version https://git-lfs.github.com/spec/v1", &["another kind of file"]);
}

#[test]
fn a_file_larger_than_any_plugin() {
    let project = Project::new();
    std::fs::File::create(project.path(file_name("bad"))).unwrap().set_len(3 << 29).unwrap();
    assert_refused(&project, &["at most 1073741824 bytes, found 1610612736"]);
}

#[test]
fn a_library_with_no_plugin_or_with_two() {
    assert_source_refused("#[no_mangle] extern \"C\" fn other() {}", &["plugin in it, found 0"]);
    let two = "#[no_mangle] extern \"C\" fn lynceus_plugin_a() {}
               #[no_mangle] extern \"C\" fn lynceus_plugin_b() {}";
    assert_source_refused(two, &["plugin in it, found 2"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_library_for_another_cpu() {
    const MACHINE: usize = 18;
    const RISC_V: u8 = 243;
    let mut content = bytes("faulty");
    content[MACHINE] = RISC_V;
    let ours = format!("for Linux on {}", std::env::consts::ARCH);
    assert_bytes_refused(&content, &[&ours, "found one for Linux on riscv64"]);
}

#[test]
fn a_library_of_another_major_abi_or_with_no_layout() {
    let entry = |major: u32| {
        // The entry of a crate of ours that it uses as a library is not mistaken for its own.
        format!(
            "#[repr(C, align(8))] struct Entry([u32; 6]);
             #[no_mangle] extern \"C\" fn lynceus_plugin_lynceus_ds() {{}}
             #[no_mangle] extern \"C\" fn lynceus_plugin_bad() -> &'static Entry {{
                 &Entry([{major}, 3, 0, 0, 0, 0])
             }}"
        )
    };
    assert_source_refused(&entry(2), &["plugin ABI 1.x, found 2.3"]);
    assert_source_refused(&entry(1), &["layout, found none"]);
}

#[test]
fn a_plugin_of_the_other_kind() {
    let project = Project::new();
    project.model("ds", "");
    project.replay().assert_failed_with(&["`ds` is not a filter", "model.toml:3"]);
    project.write("model.toml", format!("[beliefs]\nplugin = {:?}", library("dbn")));
    project.run(&["check", "model.toml"]).assert_failed_with(&["keeps no degrees of belief"]);
}
