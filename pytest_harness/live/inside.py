"""The first process in the namespaces: `inside.py CHANNEL PORT ETC COMMAND...`.

It opens the model's port and hands the socket out over CHANNEL. When it ends, the kernel ends
whatever the command left behind. It runs as a script, on the standard library alone.
"""

import fcntl
import os
import signal
import socket
import struct
import subprocess
import sys

SIOCSIFFLAGS, IFF_UP = 0x8914, 0x1


def main(channel: str, port: str, etc: str, *command: str) -> int:
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    if etc:
        # From within the folder, so that no character of its path can be read as an option.
        overlay = ["mount", "-t", "overlay", "overlay", "-o", "lowerdir=.:/etc", "/etc"]
        subprocess.run(overlay, cwd=etc, check=True)
    with (
        socket.create_server(("127.0.0.1", int(port))) as listener,
        socket.socket(fileno=int(channel)) as outside,
    ):
        socket.send_fds(outside, [b"!"], [listener.fileno()])
    try:
        child = os.posix_spawnp(command[0], command, os.environ, setsigdef=[signal.SIGPIPE])
    except OSError as error:
        print(f"{command[0]}: {error.strerror}", file=sys.stderr)
        return 127
    while (ended := os.wait())[0] != child:  # orphans fall to the first process
        pass
    status = os.waitstatus_to_exitcode(ended[1])
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
