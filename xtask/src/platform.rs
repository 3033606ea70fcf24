//! The platforms that a jar can hold libraries for.

use std::env::consts::{ARCH, OS};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

/// A system and a CPU, as `std::env::consts` spells them.
#[derive(Clone, Copy)]
pub struct Platform {
    system: &'static str,
    cpu: &'static str,
    /// `None` for a plain build on this machine.
    pub target: Option<&'static str>,
}

/// The oldest glibc that Rust supports, so that the libraries load on any distribution that has one.
const GLIBC: &str = "2.17";

impl Platform {
    pub const HERE: Self = Self { system: OS, cpu: ARCH, target: None };

    pub const RELEASED: [Self; 5] = [
        Self { system: "linux", cpu: "x86_64", target: Some("x86_64-unknown-linux-gnu") },
        Self { system: "windows", cpu: "x86_64", target: Some("x86_64-pc-windows-gnu") },
        Self { system: "linux", cpu: "aarch64", target: Some("aarch64-unknown-linux-gnu") },
        Self { system: "macos", cpu: "aarch64", target: Some("aarch64-apple-darwin") },
        Self { system: "macos", cpu: "x86_64", target: Some("x86_64-apple-darwin") },
    ];

    /// Its folder in the jar. `NativeLibrary.java` works out the same name.
    pub fn name(self) -> String {
        format!("{}-{}", self.system, self.cpu)
    }

    /// The file that the crate `lynceus-{name}` becomes.
    pub fn library(self, name: &str) -> String {
        match self.system {
            "windows" => format!("lynceus_{name}.dll"),
            "macos" => format!("liblynceus_{name}.dylib"),
            _ => format!("liblynceus_{name}.so"),
        }
    }

    /// The program that stands for Cargo, and the option that selects this platform.
    pub fn cargo(self) -> (&'static str, Option<String>) {
        match (self.target, self.system) {
            (None, _) => ("cargo", None),
            (Some(target), "linux") => {
                ("cargo-zigbuild", Some(format!("--target={target}.{GLIBC}")))
            }
            (Some(target), _) => ("cargo-zigbuild", Some(format!("--target={target}"))),
        }
    }
}

/// Says what is missing for building the released platforms, before minutes go into the first.
pub fn check_cross_tools(shell: &Shell) -> Result<()> {
    ensure!(
        cmd!(shell, "cargo-zigbuild --version").quiet().read().is_ok(),
        "--all-platforms links with Zig; install it with `pip install cargo-zigbuild`"
    );
    let mut missing = Vec::new();
    for target in Platform::RELEASED.iter().filter_map(|platform| platform.target) {
        if !shell.path_exists(cmd!(shell, "rustc --print target-libdir --target {target}").read()?)
        {
            missing.push(target);
        }
    }
    ensure!(
        missing.is_empty(),
        "Rust lacks targets; run `rustup target add {}`",
        missing.join(" ")
    );
    Ok(())
}
