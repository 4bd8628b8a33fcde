#!/usr/bin/env bash
# Builds real IR for benches/opt.py in the folder $1: this crate and its dependencies through rustc,
# and Lua, zlib and bzip2 through clang, each as its front end emits it and then after SROA.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "${1:?usage: corpus.sh FOLDER}"
corpus=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

sroa() { "${OPT:-opt-22}" -S -passes=sroa -o "$corpus/$1.ll"; }

# These crates carry the C sources, so Cargo's cache and checksums serve for them too.
mkdir -p "$work/c/src"
touch "$work/c/src/lib.rs"
cat > "$work/c/Cargo.toml" <<'TOML'
[package]
name = "corpus"
edition = "2021"

[dependencies]
bzip2-sys = "=0.1.13"
libz-sys = "=1.1.22"
lua-src = "=547.0.0"
TOML
(cd "$work/c" && cargo vendor --quiet --respect-source-config > /dev/null)

compile() {
    local project=$1 file
    shift
    for file; do
        "${CLANG:-clang-22}" -w -DZ_HAVE_UNISTD_H -O2 -Xclang -disable-llvm-passes -S -emit-llvm \
            -o - "$file" | sroa "c-$project-$(basename "$file" .c)"
    done
}
vendor=$work/c/vendor
compile lua "$vendor"/lua-src/lua-5.4.*/*.c
compile zlib "$vendor"/libz-sys/src/zlib/*.c
compile bzip2 "$vendor"/bzip2-sys/bzip2-*/{blocksort,bzlib,compress,decompress,huffman}.c

# Naming the target keeps the flags away from build scripts and macros.
host=$(rustc -vV | sed -n 's/^host: //p')
RUSTFLAGS='--emit=llvm-ir -C no-prepopulate-passes -C codegen-units=1' cargo check --quiet --release \
    --lib --locked --manifest-path "$root/Cargo.toml" --target "$host" --target-dir "$work/rust"
for file in "$work/rust/$host"/release/deps/*.ll; do
    name=$(basename "$file")
    sroa "rust-${name%-*}" < "$file"
done
