# No imports needed for this task

def print_numbers():
    """Prints numbers from 5 down to 1"""
    for i in range(5, 0, -1):
        print(i)

if __name__ == "__main__":
    print_numbers()
