import sys
sys.stdout = open("output.txt", "w") # Set output to file instead of console
print("stressed")
sys.stdout.close() # Close the file after printing
with open("output.txt", "r") as f:
    print(f.read()) # Read and print contents of the file
