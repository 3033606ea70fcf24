//! A type's layout names the package that declared it, so this one poses as the original.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=CARGO_PKG_NAME=lynceus-abi");
}
