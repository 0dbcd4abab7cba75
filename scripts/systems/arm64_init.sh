#!/bin/sh
# The first process of the emulated arm64 machine.
export PATH=/opt/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/tmp LANG=C.UTF-8 NO_COLOR=1
mkdir -p /proc /dev /tmp
mount -t proc proc /proc
mount -t devtmpfs dev /dev
mkdir -p /dev/pts
mount -t devpts devpts /dev/pts
ln -s /proc/self/fd /dev/fd
uname -srm
cd /project && sh /job 2>&1 | cat
# The kernel stops when its first process ends, and the emulator with it.
sleep 1
