import sys
print("Hello, benchmark!")
sys.stdout.flush()
