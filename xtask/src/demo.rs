//! `cargo xtask demo`.

use anyhow::Result;
use xshell::Shell;

use crate::build::{self, Profile};
use crate::example::Example;

pub fn run(shell: &Shell, profile: Profile) -> Result<()> {
    let jars = build::jar(shell, profile)?;
    let greenhouse = Example::compile(shell, "greenhouse", &jars)?;
    println!("A gardener waters four beds by soil sensors that misread one time in five.");
    println!("The same agent, the same seed.");
    for (title, project) in
        [("Without the filter", "raw.mas2j"), ("With the filter", "filtered.mas2j")]
    {
        println!("\n{title} (examples/greenhouse/{project})");
        let output = greenhouse.jason(project).output()?;
        for line in String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).lines() {
            println!("  {line}");
        }
    }
    crate::goldminers::demo(shell, &jars)
}
