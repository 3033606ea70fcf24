//! Writes today's declarations as the next minor version might have them: with one more field at
//! the end of every prefix type.

use std::path::Path;
use std::{env, fs, io};

const TODAY: &str = "../../../crates/core/abi/src";

fn main() -> io::Result<()> {
    let out = env::var("OUT_DIR").expect("Cargo sets it");
    for entry in fs::read_dir(TODAY)? {
        let entry = entry?;
        let (mut grown, mut is_prefix) = (String::new(), false);
        for line in fs::read_to_string(entry.path())?.lines() {
            is_prefix |= line.contains("kind(Prefix)");
            if line == "}" && std::mem::take(&mut is_prefix) {
                grown += "    pub added: u32,\n";
            }
            if let Some(minor) = line.strip_prefix("pub const MINOR: u32 = ") {
                let minor = minor.trim_end_matches(';').parse::<u32>().expect("a number") + 1;
                println!("cargo::rustc-env=CARGO_PKG_VERSION=1.{minor}.0");
                grown += &format!("pub const MINOR: u32 = {minor};\n");
            } else {
                grown += &format!("{line}\n");
            }
        }
        fs::write(Path::new(&out).join(entry.file_name()), grown)?;
    }
    println!("cargo::rerun-if-changed={TODAY}");
    // A type's layout names the package that declared it.
    println!("cargo::rustc-env=CARGO_PKG_NAME=lynceus-abi");
    let root = Path::new(&out).join("lib.rs");
    fs::write(Path::new(&out).join("module.rs"), format!("#[path = {root:?}] mod grown;"))
}
