"""Stands in for ssh: the program runs out of sight, behind a socket that delays each way."""
import os, pty, select, socket, sys, time, tty

delay = float(sys.argv[1])
near, far = socket.socketpair()

if os.fork() == 0:
    os.setsid()
    if os.fork():
        os._exit(0)
    near.close()
    for fd in 0, 1, 2:
        os.dup2(os.open(os.devnull, os.O_RDWR), fd)
    pid, master = pty.fork()
    if pid == 0:
        os.execvp(sys.argv[2], sys.argv[2:])
    peer, queue = {master: far.fileno(), far.fileno(): master}, []
    while True:
        timeout = max(0, queue[0][0] - time.monotonic()) if queue else None
        for fd in select.select(list(peer), [], [], timeout)[0]:
            queue.append((time.monotonic() + delay, peer[fd], os.read(fd, 65536) or os._exit(0)))
        while queue and queue[0][0] <= time.monotonic():
            os.write(*queue.pop(0)[1:])

os.wait()
far.close()
tty.setraw(0)
while True:
    for fd in select.select([0, near], [], [])[0]:
        if fd == 0:
            near.sendall(os.read(0, 65536))
        else:
            os.write(1, near.recv(65536) or sys.exit())
