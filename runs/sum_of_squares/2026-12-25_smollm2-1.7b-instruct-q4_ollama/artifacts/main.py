# Import the math module for square root calculation
import math

# Calculate the sum of squares using the formula: n*(n+1)*(2*n+1)/6
sum_of_squares = (20 * (20 + 1) * (2 * 20 + 1)) / 6

print(sum_of_squares)
