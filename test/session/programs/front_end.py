"""Reads the terminal, and leaves each line to a shell in a session of its own.

The shell's output is "piped" back, "shown" on the terminal, or "both", as that of Neovim's server.
"""
import os
import select
import subprocess
import sys

server = subprocess.Popen(
    ["sh"],
    stdin=subprocess.PIPE,
    stdout=None if sys.argv[1] == "shown" else subprocess.PIPE,
    stderr=subprocess.STDOUT if sys.argv[1] == "piped" else None,
    start_new_session=True,
)
sources = [sys.stdin, *filter(None, [server.stdout])]
while True:
    for source in select.select(sources, [], [])[0]:
        data = os.read(source.fileno(), 4096)
        os.write(server.stdin.fileno() if source is sys.stdin else 1, data)
        if not data:
            sources.remove(source)
