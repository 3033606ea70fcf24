//! Building the native libraries, the jar and the command.

use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX, OS};
use std::path::PathBuf;

use anyhow::Result;
use xshell::{Cmd, Shell, cmd};

pub const MAVEN: &str = if cfg!(windows) { "mvn.cmd" } else { "mvn" };

#[derive(clap::Args, Clone, Copy)]
pub struct Profile {
    /// Build without full optimisation, which is quicker
    #[arg(long)]
    pub dev: bool,
}

impl Profile {
    pub const DEV: Self = Self { dev: true };

    fn folder(self) -> &'static str {
        if self.dev { "debug" } else { "release" }
    }

    fn flag(self) -> Option<&'static str> {
        (!self.dev).then_some("--release")
    }

    /// Where Cargo puts what it builds.
    pub fn cargo_output(self, shell: &Shell) -> PathBuf {
        shell
            .current_dir()
            .join(shell.var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
            .join(self.folder())
    }

    /// Where Maven puts what it builds.
    pub fn maven_output(self, shell: &Shell) -> PathBuf {
        shell.current_dir().join("target/java").join(self.folder())
    }
}

/// The jar, and the jars of Jason that go with it.
pub struct Jars {
    pub lynceus: PathBuf,
    pub jason: Vec<PathBuf>,
}

/// The crates that the jar carries as shared libraries, without their `lynceus-`.
fn libraries(shell: &Shell) -> Result<Vec<String>> {
    let plugins = shell.read_dir("crates/plugins")?;
    let plugins = plugins.iter().filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()));
    Ok(plugins.chain(["ffi".to_owned()]).collect())
}

/// Builds this machine's libraries and lays them out as the jar holds them.
pub fn natives(shell: &Shell, profile: Profile) -> Result<()> {
    let (names, flag) = (libraries(shell)?, profile.flag());
    if profile.dev {
        cmd!(shell, "cargo build --workspace").quiet().run()?;
    } else {
        for name in &names {
            // Cargo leaves out LTO for a library that is also an rlib.
            cmd!(shell, "cargo rustc {flag...} --lib --crate-type cdylib --package lynceus-{name}")
                .quiet()
                .run()?;
        }
    }
    let root = profile.maven_output(shell).join("natives/lynceus/native");
    shell.remove_path(&root)?;
    let platform = shell.create_dir(root.join(format!("{OS}-{ARCH}")))?;
    for name in &names {
        shell.copy_file(
            profile.cargo_output(shell).join(format!("{DLL_PREFIX}lynceus_{name}{DLL_SUFFIX}")),
            &platform,
        )?;
    }
    let plugins = names[..names.len() - 1].join(" ");
    Ok(shell.write_file(
        root.join("index.properties"),
        format!("platforms={OS}-{ARCH}\nplugins={plugins}\n"),
    )?)
}

/// Maven, on the jar's project.
pub fn maven(shell: &Shell, profile: Profile) -> Cmd<'_> {
    let output = profile.maven_output(shell);
    cmd!(
        shell,
        "{MAVEN} --batch-mode --no-transfer-progress --file java/pom.xml -Dlynceus.output={output}"
    )
    .quiet()
}

pub fn jar(shell: &Shell, profile: Profile) -> Result<Jars> {
    natives(shell, profile)?;
    // Maven's few words go to standard error, to keep standard output for results.
    let built = maven(shell, profile)
        .args(["--quiet", "-Dmaven.test.skip", "package"])
        .ignore_status()
        .output()?;
    anyhow::ensure!(
        built.status.success(),
        "Maven failed:\n{}{}",
        String::from_utf8_lossy(&built.stdout),
        String::from_utf8_lossy(&built.stderr)
    );
    jars(shell, profile)
}

/// What [`jar`] has built.
pub fn jars(shell: &Shell, profile: Profile) -> Result<Jars> {
    let output = profile.maven_output(shell);
    Ok(Jars { lynceus: output.join("lynceus.jar"), jason: shell.read_dir(output.join("jason"))? })
}

pub fn dist(shell: &Shell, profile: Profile) -> Result<()> {
    let (jars, flag) = (jar(shell, profile)?, profile.flag());
    cmd!(shell, "cargo build {flag...} --package lynceus-cli").quiet().run()?;
    let dist = shell.create_dir("target/dist")?;
    for file in [jars.lynceus, profile.cargo_output(shell).join(format!("lynceus{EXE_SUFFIX}"))] {
        shell.copy_file(&file, &dist)?;
        println!("{}", dist.join(file.file_name().unwrap_or_default()).display());
    }
    Ok(())
}
