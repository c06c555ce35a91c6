//! Prints the C header.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let ffi = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/ffi");
    let config = cbindgen::Config::from_file(ffi.join("cbindgen.toml"))?;
    cbindgen::Builder::new().with_config(config).with_src(ffi.join("src/lib.rs")).generate()?.write(std::io::stdout());
    Ok(())
}
