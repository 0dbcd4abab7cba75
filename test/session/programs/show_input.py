"""Prints its argument, which sets modes, then shows each read in raw mode on a line of its own."""
import os, sys, tty

tty.setraw(0)
os.write(1, "".join(sys.argv[1:]).encode())
while True:
    os.write(1, repr(os.read(0, 65536))[2:-1].encode() + b"\r\n")
