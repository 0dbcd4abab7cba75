"""Takes one read as each answer, and works in canonical mode between questions, as npm init does."""
import os
import termios
import time
import tty

canonical = termios.tcgetattr(0)
answers = []
while len(answers) < 4:
    tty.setraw(0, termios.TCSANOW)
    answers.append(os.read(0, 4096))
    termios.tcsetattr(0, termios.TCSANOW, canonical)
    start = time.process_time()
    while time.process_time() < start + 0.005:
        pass
print(answers)
