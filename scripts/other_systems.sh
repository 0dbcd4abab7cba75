#!/bin/bash
# Runs the tests that touch the system on another C library, kernel or processor:
#
#   sudo env PATH="$PATH" scripts/other_systems.sh musl|old-glibc|old-kernel|arm64 [TEST…]
#
# It needs root on Debian x64 and the packages that docs/systems.md lists. RUNTIMES chooses among
# deno and bun. What it builds stays in LIVEPTY_SYSTEMS for the next run.
set -euo pipefail

project=$(cd "$(dirname "$0")/.." && pwd)
cache=${LIVEPTY_SYSTEMS:-/var/cache/livepty-systems}
system=${1:-}
tests=${*:2}
tests=${tests:-./test/ffi ./test/pty ./test/run ./test/session ./test/readiness/settle.test.ts}
programs=bash,dash,coreutils,grep,sed,mount,util-linux,procps,strace,ncurses-base,libgcc-s1

main() {
  mkdir -p "$cache"
  cd "$project"
  case $system in
    musl | old-glibc | old-kernel | arm64) "on_${system/-/_}" ;;
    *) echo "The system must be musl, old-glibc, old-kernel or arm64." >&2 && exit 2 ;;
  esac
}

# Prints a shell script that runs the tests on each runtime, and fails if any does.
print_job() {
  local deno="deno test -A --no-check" bun="bun test --timeout 600000" runtime
  for runtime in ${RUNTIMES:-deno bun}; do echo "${!runtime} $tests || failed=1"; done
  echo '[ -z "${failed:-}" ] && echo "All passed on '"$system"'."'
}

# Puts another build of a runtime, of the installed version, into a directory.
fetch_runtime() {
  local runtime=$1 package=$2 directory=$3 version archive
  version=$(node -p "require('./node_modules/$runtime/package.json').version")
  archive=$cache/$(npm pack --silent --pack-destination "$cache" "$package@$version")
  mkdir -p "$directory"
  tar -xzf "$archive" -C "$directory" --transform 's|.*/||' --wildcards "package*/$runtime"
  chmod +x "$directory/$runtime"
}

# Creates a Debian root directory, unless an earlier run has.
create_debian_root() {
  local root=$1
  [ -d "$root" ] && return
  rm -rf --one-file-system "$root.part"
  mmdebstrap --quiet "${@:2}" "$root.part"
  mv "$root.part" "$root"
}

on_old_kernel() {
  gcc -o "$cache/old_kernel" scripts/systems/old_kernel.c
  PATH=$project/node_modules/.bin:$PATH "$cache/old_kernel" sh -c "$(print_job)"
}

# Only the host is on musl: its children are this machine's programs. Deno has no musl build.
on_musl() {
  local directory=$cache/musl
  fetch_runtime bun @oven/bun-linux-x64-musl "$directory"
  gcc -shared -fPIC -nostdlib -o "$directory/libstdc++.so.6" scripts/systems/musl_gaps.c \
    -Wl,--whole-archive "$(gcc -print-file-name=libstdc++.a)" -Wl,--no-whole-archive -lgcc_eh -lgcc
  echo "$directory" > "$directory/path"
  PATH=$directory:$PATH unshare --mount sh -c \
    "mount --bind '$directory/path' /etc/ld-musl-x86_64.path || exit; $(RUNTIMES=bun print_job)"
}

# Debian 11, whose glibc is 2.31.
on_old_glibc() {
  local root=$cache/bullseye
  create_debian_root "$root" --variant=essential \
    --include="$programs,python3,vim,less,nano,zsh,sqlite3,tmux,htop,fzf,whiptail,git" bullseye
  mkdir -p "$root/project" "$root/old"
  print_job > "$root/job"
  # Not chroot, inside which the tests could make no namespaces of their own.
  unshare --mount sh -ec '
    mount --bind "$1" "$1"
    mount --bind -o ro "$2" "$1/project"
    mount --rbind /dev "$1/dev"
    mount --rbind /proc "$1/proc"
    cd "$1" && pivot_root . old && cd /project && umount --lazy /old
    exec env -i PATH=/project/node_modules/.bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/tmp \
      LANG=C.UTF-8 sh /job' - "$root" "$project"
}

# A whole emulated machine. qemu-user would show this kernel's system call numbers in /proc, and
# turn the vfork inside posix_spawn into a fork, which loses its errors.
on_arm64() {
  local root=$cache/arm64
  create_debian_root "$root" --variant=extract --arch=arm64 \
    --include="$programs,python3,less,sqlite3,linux-image-cloud-arm64" bookworm
  fetch_runtime bun @oven/bun-linux-aarch64 "$root/opt/bin"
  fetch_runtime deno @deno/linux-arm64-glibc "$root/opt/bin"
  rm -rf "$root/project" && mkdir "$root/project"
  cp -r --parents --target-directory "$root/project" ./*.json bunfig.toml mod.ts ffi src test \
    node_modules/{@xterm/headless,get-east-asian-width,leven,fast-check,pure-rand}
  install scripts/systems/arm64_init.sh "$root/init"
  print_job > "$root/job"
  (cd "$root" && find . -name modules -prune -o -print | cpio --quiet -o -H newc) > "$root.cpio"
  qemu-system-aarch64 -machine virt -cpu cortex-a72 -smp 2 -m 4G -nic none -display none \
    -monitor none -serial stdio -no-reboot -kernel "$root"/boot/vmlinuz-* -initrd "$root.cpio" \
    -append "console=ttyAMA0 loglevel=0 panic=-1" < /dev/null | tee "$root.log"
  grep -q "All passed" "$root.log"
}

main
